add_library(core_settings INTERFACE)
target_include_directories(core_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(core_settings INTERFACE KERNELPAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(core_settings INTERFACE fmt::fmt Threads::Threads)

set(libraries CudaHeaders DataLibraries Decompressors nlohmann_json::nlohmann_json OpenSSL::Crypto
              PkgConfig::Cbor PkgConfig::Elfutils spdlog::spdlog tomlplusplus::tomlplusplus ${IbertyLibrary}
              ${SeccompLibrary} ${CMAKE_DL_LIBS})
set(standardHeaders <algorithm> <array> <chrono> <cmath> <deque> <filesystem> <functional> <future> <map> <memory> <mutex>
                    <optional> <set> <span> <stop_token> <string> <thread> <unordered_map> <variant> <vector>
                    <fmt/format.h>)

set(layers "")
foreach(folder IN ITEMS base types expr toolkit source ptx binary cache compile data device gpu sim worker setup project
                        remote machine analysis predict run program debug report exports tune lessons api)
    kernelpad_layer(${folder} ${libraries})
    # These go through every byte of a source, a buffer or a cache. The others mostly pass values along.
    if(folder MATCHES "^(base|expr|source|ptx|cache|data|debug)$")
        kernelpad_share_headers(core_${folder} core_base ${standardHeaders})
    elseif(NOT folder MATCHES "^(sim|predict)$")
        kernelpad_share_headers(core_${folder} core_types ${standardHeaders})
        if(folder MATCHES "^(binary|compile|device|gpu|worker|analysis|program)$")
            target_compile_options(core_${folder} PRIVATE ${lightOptimisation})
        else()
            target_compile_options(core_${folder} PRIVATE ${leastOptimisation})
        endif()
    endif()
endforeach()
set(layers ${layers} PARENT_SCOPE)

target_precompile_headers(core_predict PRIVATE ${standardHeaders})
target_compile_options(core_predict PRIVATE -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math)

# The simulator's results must not depend on what the host compiler fuses, its loops over lanes must be vectorised,
# and its registers are read as whatever type an instruction names.
target_precompile_headers(core_sim PRIVATE ${standardHeaders})
target_compile_options(core_sim PRIVATE -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math
                       -fno-strict-aliasing -fno-semantic-interposition
                       "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # Where AVX2 is used, a copy in halves would stall the next load of the whole vector.
    target_compile_options(core_sim PRIVATE -mmove-max=256 -mstore-max=256)
endif()

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/packaging/dev/*.sh
     ${PROJECT_SOURCE_DIR}/packaging/fetch.sh ${PROJECT_SOURCE_DIR}/resources/lessons/*/*
     ${PROJECT_SOURCE_DIR}/resources/page.css ${PROJECT_SOURCE_DIR}/resources/runtime/*/*
     ${PROJECT_SOURCE_DIR}/resources/probes/* ${PROJECT_SOURCE_DIR}/resources/python/*.py
     ${PROJECT_SOURCE_DIR}/resources/export/* ${PROJECT_SOURCE_DIR}/core/program/runtime_calls.h)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embeddedPaths)
set(embeddedSource ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(OUTPUT ${embeddedSource} DEPENDS ${embeddedPaths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=${embeddedSource}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# This is loaded into the user's compiler, where a sanitizer's runtime is not.
add_library(tracer MODULE tracer/tracer.cpp)
target_include_directories(tracer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tracer PRIVATE -O2 -fno-exceptions -fno-sanitize=all -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(tracer PRIVATE -nostdlib -fno-sanitize=all -s)
set_target_properties(tracer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(tracer/image.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/libtracer.so
                            COMPILE_DEFINITIONS KERNELPAD_TRACER_FILE="${CMAKE_CURRENT_BINARY_DIR}/libtracer.so")

add_library(kernelpad_core STATIC ${embeddedSource} tracer/image.cpp)
add_dependencies(kernelpad_core tracer)
target_link_libraries(kernelpad_core PUBLIC core_settings PRIVATE ${layers} ${libraries})
