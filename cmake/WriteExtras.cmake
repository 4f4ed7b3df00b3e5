# Writes the installed files that are made from the program or from its libraries.
cmake_minimum_required(VERSION 4.4)

file(MAKE_DIRECTORY ${OUTPUT})
execute_process(COMMAND ${PROGRAM} man COMMAND gzip -9n OUTPUT_FILE ${OUTPUT}/headroom.1.gz COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PROGRAM} completion OUTPUT_FILE ${OUTPUT}/completion.bash COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${PROGRAM} schema OUTPUT_FILE ${OUTPUT}/scenario.schema.json COMMAND_ERROR_IS_FATAL ANY)

string(CONCAT notices "Headroom's program, and the reports that it writes, contain code under these licences.\n"
  "\n======== libstdc++ ========\n\nlib/headroom/libstdc++.so.6 is part of GCC, under the GNU GPL 3 with the GCC Runtime Library\n"
  "Exception 3.1. Its source and both licences are at https://gcc.gnu.org/releases.html.\n")
file(GLOB licences ${LICENCES} ${MODULES}/*/LICENSE*)
foreach(path ${licences})
  cmake_path(GET path PARENT_PATH directory)
  cmake_path(GET directory FILENAME library)
  file(READ ${path} text)
  string(APPEND notices "\n======== ${library} ========\n\n${text}")
endforeach()
file(WRITE ${OUTPUT}/third-party-licences.txt "${notices}")
