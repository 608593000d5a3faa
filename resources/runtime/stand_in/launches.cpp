#include "resources/runtime/stand_in/memory.h"
#include "resources/runtime/stand_in/modules.h"
#include "resources/runtime/stand_in/timeline.h"

#include <cstdio>
#include <optional>
#include <utility>

namespace kp::runtime {
namespace {

constexpr std::uint32_t largestPortableCluster = 8;

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t sharedBytes;
    cudaStream_t stream;
    Callers callers; ///< Taken here, since the stub that follows has the line of the kernel and not of its launch.
};

/// An argument of a launch can make a launch itself.
thread_local std::vector<Configuration> configurations;
thread_local std::optional<Callers> nextLaunchCallers;

struct Printed {
    std::string text;
};

Answer askLaunch(const KernelWork& launch, bool isTrial) {
    const Kernel& kernel = kernelOf(launch.function);
    const auto shapeOf = [](dim3 size) { return Shape{size.x, size.y, size.z}; };
    const Shape cluster = launch.cluster[0] != 0 ? launch.cluster : kernel.facts.requiredCluster;
    require(cluster[0] * cluster[1] * cluster[2] <= largestPortableCluster || kernel.allowsLargeClusters,
            cudaErrorInvalidClusterSize,
            "A cluster of over 8 blocks needs cudaFuncAttributeNonPortableClusterSizeAllowed.");
    return ask(Launch{kernel.id, launch.sharedBytes, static_cast<std::uint64_t>(kernel.mostDynamicSharedBytes),
                      limitOf(cudaLimitMallocHeapSize), shapeOf(launch.grid), shapeOf(launch.block), cluster,
                      launch.isCooperative ? 1U : 0U, isTrial ? 1U : 0U, isTiming() ? 1U : 0U},
               launch.parameters);
}

void runLaunch(const Work& work, Stream& stream) {
    sendRegisteredMemory(work.kernel->parameters);
    Answer answer;
    timeComputation([&] { return (answer = askLaunch(*work.kernel, false)).read<Launched>().predictedUs; });
    fetchRegisteredMemory();
    const auto launched = answer.read<Launched>();
    noteFault(static_cast<cudaError_t>(launched.fault));
    std::size_t at = sizeof launched;
    for (std::uint64_t range = 0; range < launched.writtenRanges; ++range, at += sizeof(Range))
        holdBack(answer.read<Range>(at), Use::Written, stream);
    only<Printed>().text.append(answer.payload, at);
}

cudaError_t launchOn(const char* name, cudaStream_t stream, const KernelWork& launch, void** arguments) {
    const std::optional<Callers> configured = std::exchange(nextLaunchCallers, std::nullopt);
    const Callers callers = configured ? *configured : currentCallers();
    const Attribution attribution(callers);
    return apiCall(configured ? nullptr : name, [&] { enqueue(streamOf(stream), launchWork(launch, arguments)); });
}

} // namespace

Work launchWork(KernelWork launch, void** arguments) {
    const std::vector<std::uint64_t>& sizes = kernelOf(launch.function).parameterBytes;
    require(arguments != nullptr || sizes.empty());
    const auto kept = std::make_shared<KernelWork>(std::move(launch));
    for (std::size_t index = 0; index < sizes.size(); ++index)
        kept->parameters.append(static_cast<const char*>(arguments[index]), sizes[index]);
    char* next = kept->parameters.data();
    for (const std::uint64_t bytes : sizes)
        kept->arguments.push_back(std::exchange(next, next + bytes));
    askLaunch(*kept, true);
    return {cudaGraphNodeTypeKernel, runLaunch, kept};
}

void flushPrinted() {
    const std::string text = std::exchange(only<Printed>().text, {});
    if (!text.empty()) {
        std::fwrite(text.data(), 1, text.size(), stdout);
        tell(NoteWait{});
    }
}

extern "C" {

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): nvcc's generated code calls these.
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t sharedBytes, cudaStream_t stream) {
    configurations.push_back({grid, block, sharedBytes, stream, currentCallers()});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* sharedBytes, void* stream) {
    if (configurations.empty())
        return apiCall(nullptr,
                       [] { require(false, cudaErrorMissingConfiguration, "A kernel is called without <<<...>>>."); });
    const Configuration& last = configurations.back();
    *grid = last.grid;
    *block = last.block;
    *sharedBytes = last.sharedBytes;
    *static_cast<cudaStream_t*>(stream) = last.stream;
    nextLaunchCallers = last.callers;
    configurations.pop_back();
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                             cudaStream_t stream) {
    return launchOn(__func__, stream, {function, grid, block, sharedBytes}, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        std::size_t sharedBytes, cudaStream_t stream) {
    return launchOn(__func__, stream, {function, grid, block, sharedBytes, {}, true}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* function, void** arguments) {
    return apiCall("cudaLaunchKernelEx", [&] {
        KernelWork launch{function, given(configuration).gridDim, configuration->blockDim,
                          configuration->dynamicSmemBytes};
        std::vector<cudaEvent_t> events;
        // The other attributes steer only speed, or let work start sooner.
        for (unsigned index = 0; index < configuration->numAttrs; ++index) {
            const cudaLaunchAttribute& attribute = configuration->attrs[index];
            if (attribute.id == cudaLaunchAttributeCooperative)
                launch.isCooperative = attribute.val.cooperative != 0;
            else if (attribute.id == cudaLaunchAttributeClusterDimension)
                launch.cluster = {attribute.val.clusterDim.x, attribute.val.clusterDim.y, attribute.val.clusterDim.z};
            else if (attribute.id == cudaLaunchAttributeProgrammaticEvent)
                events.push_back(attribute.val.programmaticEvent.event);
            else if (attribute.id == cudaLaunchAttributeLaunchCompletionEvent)
                events.push_back(attribute.val.launchCompletionEvent.event);
        }
        enqueue(streamOf(configuration->stream), launchWork(launch, arguments));
        for (cudaEvent_t event : events)
            enqueue(streamOf(configuration->stream), recordWork(event));
    });
}

} // extern "C"

} // namespace kp::runtime
