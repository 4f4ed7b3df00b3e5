# Writes the chart libraries in MODULES, with their licences, to OUTPUT as one script.
cmake_minimum_required(VERSION 4.4)

set(licences "")
foreach(package vega vega-lite vega-tooltip)
  file(READ ${MODULES}/${package}/LICENSE licence)
  string(APPEND licences "/* ${package}\n${licence}*/\n")
endforeach()
# esbuild resolves the imports of standard input in the working directory.
execute_process(COMMAND ${MODULES}/.bin/esbuild --bundle --minify --format=iife --global-name=vega --log-level=warning
  INPUT_FILE ${CMAKE_CURRENT_LIST_DIR}/chart_libraries.js WORKING_DIRECTORY ${MODULES}
  OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY)
file(WRITE ${OUTPUT} "${licences}${code}")
