include(GNUInstallDirs)

# Debian's packages whose code is compiled into the program.
set(debian_licences libabsl-dev libarchive-dev libboost[0-9]*[0-9]-dev libcli11-dev libeigen3-dev libfmt-dev
  libkainjow-mustache-dev librandom123-dev libsimdjson-dev libtbb-dev libxxhash-dev
  nlohmann-json3-dev)
list(TRANSFORM debian_licences REPLACE ".+" "/usr/share/doc/\\0/copyright")
set(HEADROOM_LICENCES "${debian_licences}" CACHE STRING
  "Patterns of the libraries' licence files, each in a directory named after its library")

set(extras ${PROJECT_BINARY_DIR}/extras)
add_custom_command(TARGET headroom POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:headroom> -DOUTPUT=${extras} -DMODULES=${node_modules}
    "-DLICENCES=${HEADROOM_LICENCES}" -P ${CMAKE_CURRENT_LIST_DIR}/WriteExtras.cmake)

# The systems that the packages are for have an older libstdc++ than the compiler's.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
  OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(MAKE_DIRECTORY ${extras})
execute_process(COMMAND ${CMAKE_STRIP} -o ${extras}/libstdc++.so.6 ${libstdcxx} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${extras}/libstdc++.so.6 DESTINATION lib/headroom)

if(HEADROOM_BUNDLE)
  install(TARGETS headroom RUNTIME_DEPENDENCY_SET libraries)
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/headroom
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
  # INSTALL_RPATH would keep the path that conda's compiler adds. An RPATH also wins over a user's LD_LIBRARY_PATH.
  find_program(PATCHELF patchelf REQUIRED)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${PATCHELF} --force-rpath
    --set-rpath \$ORIGIN/../lib/headroom \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/headroom\")")
else()
  set_target_properties(headroom PROPERTIES INSTALL_RPATH $ORIGIN/../lib/headroom INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS headroom)
endif()

install(FILES ${extras}/headroom.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${extras}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME headroom)
install(FILES ${extras}/scenario.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/headroom)
install(FILES packaging/headroom-record.service DESTINATION lib/systemd/system)
install(DIRECTORY scenarios DESTINATION ${CMAKE_INSTALL_DATADIR}/headroom
  PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN results EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE ${extras}/third-party-licences.txt TYPE DOC)
