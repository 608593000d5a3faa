find_package(Qt6 6.4 REQUIRED COMPONENTS Core Test)

# GCC takes a source of a group for a header, and then objects to its lambdas' use of its anonymous namespace.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

kernelpad_sources(supportSources support)
add_library(test_support STATIC ${supportSources})
kernelpad_group_sources(test_support)
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC kernelpad_core Qt6::Test)
target_compile_definitions(test_support PUBLIC QT_NO_KEYWORDS PRIVATE KERNELPAD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One executable for each folder, because linking and start-up cost more than a test does.
function(kernelpad_test folder main)
    kernelpad_sources(sources ${folder})
    add_executable(test_${folder} ${sources} ${main} thread_sanitizer_hooks.cpp)
    # Not AUTOMOC, which has moc read all of Qt's headers for each test.
    list(FILTER sources INCLUDE REGEX "_test\\.(cpp|h)$")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        qt_generate_moc(${source} ${folder}/${name}.moc)
        target_sources(test_${folder} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${name}.moc)
    endforeach()
    target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    kernelpad_group_sources(test_${folder})
    target_compile_options(test_${folder} PRIVATE -O0)
    target_compile_definitions(test_${folder} PRIVATE KERNELPAD_SANITIZER_FLAGS="${sanitizerFlag}")
    target_link_libraries(test_${folder} PRIVATE test_support CudaHeaders nlohmann_json::nlohmann_json ${ARGN})
    if(folder STREQUAL ui)
        target_precompile_headers(test_ui PRIVATE <QTest> <filesystem> <fmt/format.h>)
    else()
        kernelpad_share_headers(test_${folder} test_core <QTest> <filesystem> <fmt/format.h> <nlohmann/json.hpp>)
    endif()
    add_dependencies(test_${folder} kpad)
    add_test(NAME ${folder} COMMAND test_${folder})
    if(folder MATCHES "^(core|gpu|ui)$") # The long ones start first, so that no core is idle at the end.
        set_tests_properties(${folder} PROPERTIES COST 300)
    endif()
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

# The user's nvcc compiles these without warnings. Here they are compiled only for those, and for the lint.
foreach(part IN ITEMS blas common stand_in watcher)
    kernelpad_sources(partSources ${PROJECT_SOURCE_DIR}/resources/runtime/${part})
    add_library(runtime_${part} OBJECT ${partSources})
    kernelpad_group_sources(runtime_${part})
    set_target_properties(runtime_${part} PROPERTIES CXX_STANDARD 17)
    target_compile_options(runtime_${part} PRIVATE -O0)
    target_include_directories(runtime_${part} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(runtime_${part} PRIVATE CudaHeaders)
endforeach()

kernelpad_test(core console_main.cpp)
add_dependencies(test_core fake_driver)
kernelpad_test(cli console_main.cpp)
add_dependencies(test_cli fake_driver manual_pages)
kernelpad_test(gpu console_main.cpp)
kernelpad_test(sim console_main.cpp)
kernelpad_test(conformance conformance/main.cpp)
if(KERNELPAD_WINDOW)
    kernelpad_test(ui window_main.cpp kernelpad_ui)
    add_dependencies(test_ui fake_driver)

    kernelpad_sources(benchSources bench/window)
    add_executable(bench_window ${benchSources})
    target_link_libraries(bench_window PRIVATE kernelpad_ui test_support CudaHeaders)
    kernelpad_group_sources(bench_window)
    target_compile_options(bench_window PRIVATE ${leastOptimisation})
    add_dependencies(bench_window kernelpad)
endif()

foreach(name IN ITEMS debugger predict)
    add_executable(bench_${name} bench/${name}/main.cpp)
    target_compile_options(bench_${name} PRIVATE -O0)
    target_link_libraries(bench_${name} PRIVATE test_support CudaHeaders)
    add_dependencies(bench_${name} kpad)
endforeach()

# Nothing else needs OpenCL, so this is built only on request.
find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    add_executable(bench_pocl EXCLUDE_FROM_ALL bench/pocl/main.cpp)
    target_compile_options(bench_pocl PRIVATE -O0)
    target_link_libraries(bench_pocl PRIVATE test_support CudaHeaders OpenCL::OpenCL)
    add_dependencies(bench_pocl kpad)
endif()

add_test(NAME python COMMAND /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(python PROPERTIES TIMEOUT 600
                     ENVIRONMENT "KERNELPAD_KPAD=$<TARGET_FILE:kpad>;PYTHONPATH=${PROJECT_SOURCE_DIR}/app/python")
