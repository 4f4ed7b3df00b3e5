# Lists the files of scenarios/ for cli/embedded_files.cpp, so that `headroom init` needs nothing beside the program.
file(GLOB_RECURSE study_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} scenarios/*)
list(FILTER study_files INCLUDE REGEX "\\.(config|csv|gz|long|sub|txt|yaml)$")
set(initializers "")
foreach(path ${study_files})
  string(REGEX MATCH "^scenarios/([^/]+)/(.+)" match ${path})
  string(APPEND initializers "{\"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_2}\", [] {\n"
    "  static constexpr unsigned char kBytes[] = {\n#embed <${path}>\n  };\n  return std::span(kBytes);\n}()},\n")
endforeach()
file(CONFIGURE OUTPUT generated/study_files.inc CONTENT "${initializers}")
