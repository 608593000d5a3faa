// The kernels and variables that nvcc's generated code registers, and what can be asked about them.

#include "resources/runtime/stand_in/modules.h"

#include "resources/runtime/stand_in/memory.h"

#include <fatbinary_section.h>

#include <algorithm>
#include <optional>

namespace kp::runtime {
namespace {

constexpr int usualSharedBytes = 48 << 10;

struct ManagedVariable {
    void** pointer; ///< Through which the host's code reaches it.
    std::string name;
    std::size_t bytes;
};

struct Module {
    const __fatBinC_Wrapper_t* wrapper;
    std::optional<std::uint64_t> id;
    std::vector<ManagedVariable> managed;
};

struct Symbol {
    Module* module;
    std::string name;
    std::optional<std::size_t> bytes; ///< Of a variable.
    std::optional<Kernel> kernel;
};

struct Modules {
    std::vector<std::unique_ptr<Module>> all;
    std::map<const void*, Symbol> symbols; ///< By the host's stand-in for each.
};

std::string_view fatbinAt(const void* start) {
    struct {
        std::uint32_t magic;
        std::uint16_t version, headerBytes;
        std::uint64_t bodyBytes;
    } header{};
    std::memcpy(&header, start, sizeof header);
    return {static_cast<const char*>(start), header.headerBytes + header.bodyBytes};
}

std::uint64_t idOf(Module& module) {
    if (module.id)
        return *module.id;
    std::string fatbins(fatbinAt(module.wrapper->data));
    if (module.wrapper->version == FATBINC_LINK_VERSION) {
        for (auto* const* part = static_cast<void**>(module.wrapper->filename_or_fatbins); *part != nullptr; ++part)
            fatbins += fatbinAt(*part);
    }
    module.id = ask(LoadModule{}, fatbins).value;
    for (const ManagedVariable& variable : module.managed) {
        if (*variable.pointer == nullptr)
            *variable.pointer = allocate(MemoryKind::Managed, variable.bytes, variable.name);
        ask(FindVariable{*module.id, addressOf(*variable.pointer)}, variable.name);
        only<Modules>().symbols[*variable.pointer] = {&module, variable.name, variable.bytes};
    }
    return *module.id;
}

const Symbol& variableOf(const void* symbol) {
    const auto known = only<Modules>().symbols.find(symbol);
    require(known != only<Modules>().symbols.end() && known->second.bytes, cudaErrorInvalidSymbol,
            "Pass the __device__ or __constant__ variable itself, not its name in quotes or a pointer.");
    return known->second;
}

int residentBlocks(const void* function, int threads, std::size_t sharedBytes) {
    const Kernel& kernel = kernelOf(function);
    require(threads > 0);
    if (sharedBytes > static_cast<std::size_t>(kernel.mostDynamicSharedBytes))
        return 0;
    return static_cast<int>(
        ask(CountResidentBlocks{kernel.id, static_cast<std::uint64_t>(threads), sharedBytes}).value);
}

void setAttribute(Kernel& kernel, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        require(value >= 0 && value <= deviceFacts().mostSharedBytesPerBlock - kernel.facts.staticSharedBytes,
                cudaErrorInvalidValue, "That is more shared memory than a block can have on this GPU.");
        kernel.mostDynamicSharedBytes = value;
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
        kernel.sharedCarveout = value;
    } else if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
        kernel.allowsLargeClusters = value != 0;
    } else if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
               attribute <= cudaFuncAttributeRequiredClusterDepth) {
        kernel.facts.requiredCluster.at(attribute - cudaFuncAttributeRequiredClusterWidth) =
            static_cast<std::uint32_t>(value);
    } else {
        require(attribute == cudaFuncAttributeClusterSchedulingPolicyPreference);
    }
}

} // namespace

Kernel& kernelOf(const void* function) {
    const auto known = only<Modules>().symbols.find(function);
    require(known != only<Modules>().symbols.end() && !known->second.bytes,
            function == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle,
            "That is no kernel.");
    Symbol& symbol = known->second;
    if (!symbol.kernel) {
        const Answer answer = ask(FindKernel{idOf(*symbol.module)}, symbol.name);
        Kernel& kernel = symbol.kernel.emplace(Kernel{answer.value, answer.read<KernelFacts>()});
        for (std::size_t at = sizeof kernel.facts; at < answer.payload.size(); at += sizeof(std::uint64_t))
            kernel.parameterBytes.push_back(answer.read<std::uint64_t>(at));
        kernel.mostDynamicSharedBytes = usualSharedBytes - kernel.facts.staticSharedBytes;
    }
    return *symbol.kernel;
}

char* placeInSymbol(const void* symbol, std::size_t offset) {
    const Symbol& variable = variableOf(symbol);
    return pointerTo(ask(FindVariable{idOf(*variable.module), 0}, variable.name).value + offset);
}

void resetModules() {
    // Loading a module again gives its variables their first values.
    for (const std::unique_ptr<Module>& module : only<Modules>().all)
        module->id.reset();
    for (auto& [host, symbol] : only<Modules>().symbols)
        symbol.kernel.reset();
}

extern "C" {

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): nvcc's generated code calls these.
void** __cudaRegisterFatBinary(void* wrapper) {
    only<Modules>().all.push_back(std::make_unique<Module>(Module{static_cast<__fatBinC_Wrapper_t*>(wrapper)}));
    return reinterpret_cast<void**>(only<Modules>().all.back().get());
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}

void __cudaUnregisterFatBinary(void** /*module*/) {}

/// Called before the host first uses a managed variable.
char __cudaInitModule(void** module) {
    return apiCall(
               "__managed__", [&] { idOf(*reinterpret_cast<Module*>(module)); }, AfterFault::Works) == cudaSuccess
               ? 1
               : 0;
}

void __cudaRegisterFunction(void** module, const char* host, char* /*device*/, const char* name, int /*threadLimit*/,
                            uint3* /*thread*/, uint3* /*block*/, dim3* /*blockSize*/, dim3* /*gridSize*/,
                            int* /*warpSize*/) {
    only<Modules>().symbols.emplace(host, Symbol{reinterpret_cast<Module*>(module), name});
}

void __cudaRegisterVar(void** module, char* host, char* /*device*/, const char* name, int /*isExternal*/,
                       std::size_t bytes, int /*isConstant*/, int /*isGlobal*/) {
    only<Modules>().symbols.emplace(host, Symbol{reinterpret_cast<Module*>(module), name, bytes});
}

void __cudaRegisterManagedVar(void** module, void** pointer, char* /*device*/, const char* name, int /*isExternal*/,
                              std::size_t bytes, int /*isConstant*/, int /*isGlobal*/) {
    std::vector<ManagedVariable>& known = reinterpret_cast<Module*>(module)->managed;
    *pointer = nullptr;
    if (std::none_of(known.begin(), known.end(), [&](const ManagedVariable& each) { return each.pointer == pointer; }))
        known.push_back({pointer, name, bytes});
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host) {
    *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host));
    return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return apiCall(__func__, [&] {
        kernelOf(function);
        __cudaGetKernel(&given(kernel), function);
    });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return apiCall(__func__, [&] { given(pointer) = placeInSymbol(symbol, 0); });
}

cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
    return apiCall(__func__, [&] { given(bytes) = variableOf(symbol).bytes.value_or(0); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return apiCall(__func__, [&] {
        const Kernel& kernel = kernelOf(function);
        cudaFuncAttributes& result = given(attributes) = {};
        result.sharedSizeBytes = static_cast<std::size_t>(kernel.facts.staticSharedBytes);
        result.localSizeBytes = static_cast<std::size_t>(kernel.facts.localBytes);
        result.maxThreadsPerBlock = kernel.facts.mostThreads;
        result.numRegs = kernel.facts.registers;
        result.ptxVersion = result.binaryVersion = kernel.facts.capability;
        result.maxDynamicSharedSizeBytes = kernel.mostDynamicSharedBytes;
        result.preferredShmemCarveout = kernel.sharedCarveout;
        result.requiredClusterWidth = static_cast<int>(kernel.facts.requiredCluster[0]);
        result.requiredClusterHeight = static_cast<int>(kernel.facts.requiredCluster[1]);
        result.requiredClusterDepth = static_cast<int>(kernel.facts.requiredCluster[2]);
        result.nonPortableClusterSizeAllowed = kernel.allowsLargeClusters ? 1 : 0;
    });
}

cudaError_t cudaFuncGetName(const char** name, const void* function) {
    return apiCall(__func__, [&] {
        kernelOf(function);
        given(name) = only<Modules>().symbols.at(function).name.c_str();
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return apiCall(__func__, [&] { setAttribute(kernelOf(function), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
    return apiCall(__func__, [&] { kernelOf(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
    return apiCall(__func__, [&] { kernelOf(function); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          std::size_t sharedBytes) {
    return apiCall(__func__, [&] { given(blocks) = residentBlocks(function, threads, sharedBytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   std::size_t sharedBytes, unsigned /*flags*/) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}

} // extern "C"

} // namespace kp::runtime
