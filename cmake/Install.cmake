include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(appId org.kernelpad.Kernelpad)
set(share ${CMAKE_INSTALL_DATADIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)

set(manualPages ${PROJECT_BINARY_DIR}/kpad.1.gz)
install(TARGETS kpad)
install(FILES packaging/desktop/kpad.bash DESTINATION ${share}/bash-completion/completions RENAME kpad)
install(FILES README.md DESTINATION ${share}/doc/kernelpad)
install(DIRECTORY docs DESTINATION ${share}/doc/kernelpad)
if(KERNELPAD_WINDOW)
    list(APPEND manualPages ${PROJECT_BINARY_DIR}/kernelpad.1.gz)
    install(TARGETS kernelpad)
    install(FILES packaging/desktop/${appId}.desktop DESTINATION ${share}/applications)
    install(FILES packaging/desktop/${appId}.metainfo.xml DESTINATION ${share}/metainfo)
    install(FILES packaging/desktop/${appId}.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
    install(FILES packaging/desktop/${appId}.xml DESTINATION ${share}/mime/packages)
endif()

file(GLOB manualSources packaging/desktop/*.1)
add_custom_command(OUTPUT ${manualPages} DEPENDS kpad ${manualSources} cmake/ManualPages.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DKPAD=$<TARGET_FILE:kpad> -DFROM=${PROJECT_SOURCE_DIR}/packaging/desktop
            -DTO=${PROJECT_BINARY_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/ManualPages.cmake)
add_custom_target(manual_pages ALL DEPENDS ${manualPages})
install(FILES ${manualPages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

# Only one header is installed, so that the library's inside stays free to change.
set(configFolder ${CMAKE_INSTALL_LIBDIR}/cmake/Kernelpad)
configure_package_config_file(cmake/KernelpadConfig.cmake.in KernelpadConfig.cmake INSTALL_DESTINATION ${configFolder}
                              PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(KernelpadConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS kernelpad_core ARCHIVE COMPONENT library)
install(FILES core/api/kernelpad.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kernelpad COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/KernelpadConfig.cmake ${PROJECT_BINARY_DIR}/KernelpadConfigVersion.cmake
        DESTINATION ${configFolder} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Kernelpad project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "playground for CUDA kernels and inspector for kernel caches")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME kernelpad)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "Edit, run, time, check and tune CUDA kernels, with or without a GPU.")
# What no shared library reveals: Qt's plug-ins, the fonts, and what fetches NVIDIA's compiler.
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core, python3-pip, ca-certificates")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "fonts-inter, g++, openssh-client, xdg-utils")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS "ssh-askpass, qt6-wayland")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libkernelpad-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, which compiles kernels through the cache and launches them.")
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "kernelpad (= ${PROJECT_VERSION})" libspdlog-dev libfmt-dev
       libtomlplusplus-dev libdw-dev libelf-dev libssl-dev libzstd-dev liblz4-dev libiberty-dev libpng-dev libjpeg-dev
       zlib1g-dev libminizip-dev libsqlite3-dev libcbor-dev)
include(CPack)
