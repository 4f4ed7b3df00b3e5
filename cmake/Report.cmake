# Bundles the chart libraries, which analysis/report/document/assets.cpp embeds.
set(HEADROOM_NODE_MODULES "" CACHE PATH
  "A node_modules directory with the dependencies in package.json, for a build with no network")
set(node_modules ${HEADROOM_NODE_MODULES})
if(NOT node_modules)
  find_program(NPM npm REQUIRED)
  set(npm_directory ${PROJECT_BINARY_DIR}/npm)
  set(node_modules ${npm_directory}/node_modules)
  set(fetched ${npm_directory}/fetched)
  configure_file(package.json ${npm_directory}/package.json COPYONLY)
  configure_file(package-lock.json ${npm_directory}/package-lock.json COPYONLY)
  add_custom_command(OUTPUT ${fetched}
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --loglevel=error
    COMMAND ${CMAKE_COMMAND} -E touch ${fetched}
    WORKING_DIRECTORY ${npm_directory}
    DEPENDS ${npm_directory}/package-lock.json
    COMMENT "Fetching the chart libraries")
endif()

set(bundle ${PROJECT_BINARY_DIR}/generated/chart_libraries.js)
add_custom_command(OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -DMODULES=${node_modules} -DOUTPUT=${bundle} -P ${CMAKE_CURRENT_LIST_DIR}/BundleCharts.cmake
  DEPENDS ${fetched} ${CMAKE_CURRENT_LIST_DIR}/BundleCharts.cmake ${CMAKE_CURRENT_LIST_DIR}/chart_libraries.js
  COMMENT "Bundling the chart libraries")
add_custom_target(chart_libraries DEPENDS ${bundle})
add_dependencies(analysis_report_document chart_libraries)
