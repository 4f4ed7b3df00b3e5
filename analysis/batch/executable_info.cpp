#include "analysis/batch/executable_info.h"

#include <link.h>
#include <sys/auxv.h>

#include <span>
#include <stdexcept>

#include "io/file/digest.h"

namespace headroom::analysis::batch {
namespace {

// The executable is the first element.
std::vector<dl_phdr_info> list_loaded_objects() {
  std::vector<dl_phdr_info> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* result) {
        static_cast<std::vector<dl_phdr_info>*>(result)->push_back(*object);
        return 0;
      },
      &objects);
  return objects;
}

// The build ID is the linker's hash of the executable, so the file need not be read.
std::string read_build_id() {
  const dl_phdr_info program = list_loaded_objects().front();
  for (const ElfW(Phdr) & segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto align_up = [&](size_t bytes) {
      return (bytes + segment.p_align - 1) & ~(segment.p_align - 1);
    };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* notes = reinterpret_cast<const char*>(program.dlpi_addr + segment.p_vaddr);
    for (size_t offset = 0; offset < segment.p_memsz;) {
      const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes + offset);
      const size_t content_offset = align_up(offset + sizeof note + note.n_namesz);
      if (note.n_type == NT_GNU_BUILD_ID) return {notes + content_offset, note.n_descsz};
      offset = align_up(content_offset + note.n_descsz);
    }
  }
  throw std::runtime_error("the executable has no build ID; link it with --build-id");
}

}  // namespace

const std::string& get_executable_digest() {
  static const std::string digest = io::compute_digest(read_build_id());
  return digest;
}

ExecutableFiles find_executable_files() {
  ExecutableFiles files{"/proc/self/exe", {}, {}};
  for (const dl_phdr_info& object : list_loaded_objects()) {
    // Skip the executable, whose name is empty, and the vDSO, which has no file.
    if (!std::filesystem::path(object.dlpi_name).has_parent_path()) continue;
    files.libraries.emplace_back(object.dlpi_name);
    if (object.dlpi_addr == getauxval(AT_BASE)) files.loader = object.dlpi_name;
  }
  if (files.loader.empty())
    throw std::runtime_error(
        "cannot find the dynamic loader; execute headroom directly, not as an argument of ld.so");
  return files;
}

}  // namespace headroom::analysis::batch
