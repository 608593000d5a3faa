find_package(Qt6 6.4 REQUIRED COMPONENTS Core Test)

kernelpad_sources(supportSources support)
add_library(test_support STATIC ${supportSources})
target_link_libraries(test_support PUBLIC kernelpad_core Qt6::Test)
target_compile_definitions(test_support PRIVATE KERNELPAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One executable for each folder, because linking and start-up cost more than a test does.
function(kernelpad_test folder main)
    kernelpad_sources(sources ${folder})
    add_executable(test_${folder} ${sources} ${main} thread_sanitizer_hooks.cpp)
    set_target_properties(test_${folder} PROPERTIES AUTOMOC ON)
    # Without this, CMake 3.25 does not run moc on a test that is added to an existing build.
    set_property(TARGET test_${folder} PROPERTY AUTOGEN_TARGET_DEPENDS ${sources})
    target_compile_options(test_${folder} PRIVATE -O0)
    target_link_libraries(test_${folder} PRIVATE test_support CudaHeaders nlohmann_json::nlohmann_json ${ARGN})
    target_precompile_headers(test_${folder} PRIVATE <QTest> <filesystem> <fmt/format.h>)
    add_dependencies(test_${folder} kpad)
    add_test(NAME ${folder} COMMAND test_${folder})
    if(KERNELPAD_SANITIZE STREQUAL "thread")
        set(options "TSAN_OPTIONS=string_append::suppressions='${CMAKE_CURRENT_SOURCE_DIR}/thread_sanitizer.supp'")
        set_tests_properties(${folder} PROPERTIES TIMEOUT 7200 ENVIRONMENT QTEST_FUNCTION_TIMEOUT=3600000
                                                  ENVIRONMENT_MODIFICATION "${options}")
    else()
        set_tests_properties(${folder} PROPERTIES TIMEOUT 1200)
    endif()
endfunction()

# Outside bin/, so that no program finds it by accident.
add_library(fake_driver SHARED fake_driver/fake_driver.cpp)
target_link_libraries(fake_driver PRIVATE CudaHeaders)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake_driver)

kernelpad_test(core console_main.cpp)
add_dependencies(test_core fake_driver)
kernelpad_test(cli console_main.cpp)
add_dependencies(test_cli manual_pages)
target_compile_definitions(test_cli PRIVATE KERNELPAD_SANITIZER_FLAGS="${sanitizerFlag}")
kernelpad_test(gpu console_main.cpp)
kernelpad_test(sim console_main.cpp)
kernelpad_test(conformance conformance/main.cpp)
if(KERNELPAD_WINDOW)
    kernelpad_test(ui window_main.cpp kernelpad_ui)
    add_dependencies(test_ui fake_driver)

    kernelpad_sources(benchSources bench/window)
    add_executable(bench_window ${benchSources})
    target_link_libraries(bench_window PRIVATE kernelpad_ui test_support CudaHeaders)
    add_dependencies(bench_window kernelpad)
endif()
