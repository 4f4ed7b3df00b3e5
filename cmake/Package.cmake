set(CPACK_PACKAGE_VENDOR "The Headroom project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of the memory policy of HTCondor pools")
set(CPACK_PACKAGE_DESCRIPTION "Headroom replays real jobs' memory use on a model of a pool, under the site's
own configuration. It shows what a default request, a hold threshold or an
overcommit would cost before it is tried on production.")
set(CPACK_PACKAGE_FILE_NAME headroom-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
if(HEADROOM_BUNDLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB)
endif()

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
install(FILES packaging/copyright TYPE DOC)

include(CPack)
