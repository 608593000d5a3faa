kernelpad_sources(sources .)
kernelpad_sources(simulatorSources sim)
list(FILTER sources EXCLUDE REGEX "/core/(\\./)?sim/")

function(kernelpad_core_settings target)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_precompile_headers(${target} PRIVATE
        <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <stop_token> <string>
        <unordered_map> <vector> <fmt/format.h>)
endfunction()

# The simulator's results must not depend on what the host compiler fuses, its loops over lanes must be vectorised,
# and its registers are read as whatever type an instruction names.
add_library(kernelpad_sim OBJECT ${simulatorSources})
kernelpad_core_settings(kernelpad_sim)
target_link_libraries(kernelpad_sim PRIVATE fmt::fmt Threads::Threads)
target_compile_options(kernelpad_sim PRIVATE -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-trapping-math
                       -fno-strict-aliasing "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>")

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/packaging/dev/*.sh
     ${PROJECT_SOURCE_DIR}/packaging/fetch.sh ${PROJECT_SOURCE_DIR}/resources/lessons/*/*
     ${PROJECT_SOURCE_DIR}/resources/page.css)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embeddedPaths)
set(embeddedSource ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
add_custom_command(OUTPUT ${embeddedSource} DEPENDS ${embeddedPaths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}" -DOUTPUT=${embeddedSource}
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

add_library(kernelpad_core STATIC ${sources} ${embeddedSource} $<TARGET_OBJECTS:kernelpad_sim>)
kernelpad_core_settings(kernelpad_core)
target_compile_definitions(kernelpad_core PUBLIC KERNELPAD_VERSION="${PROJECT_VERSION}")
target_link_libraries(kernelpad_core
    PUBLIC fmt::fmt Threads::Threads
    PRIVATE CudaHeaders DataLibraries Decompressors nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::Elfutils
            spdlog::spdlog tomlplusplus::tomlplusplus ${IbertyLibrary} ${CMAKE_DL_LIBS})
