#pragma once

#include "core/program/device_code.h"
#include "core/program/launch_follower.h"
#include "core/program/program_memory.h"
#include "core/program/recording.h"

namespace kp {

class DebugTwins;
class MemoryWatch;

/// What all of a program's launches have in common. Everything that it refers to must outlast them.
struct ProgramContext {
    const Environment& environment;
    const ProgramRequest& request;
    const Build& build;
    const DeviceInfo& gpu;
    DebugTwins* twins = nullptr; ///< Null without checks.
    std::stop_token stop;
    MemoryWatch* memoryWatch = nullptr;       ///< Null unless the local simulator checks or records.
    std::optional<PredictedGpu> predictedGpu; ///< Only on the local simulator.
};

/// The modules and the launches of a program on the stand-in runtime. A call that is to fail throws CallFailure.
class ProgramKernels {
public:
    ProgramKernels(Device& device, const ProgramContext& context, ProgramWatch& watch, ProgramMemory& memory);

    std::uint64_t loadModule(ByteView fatbins, const SourceLine& place);
    std::uint64_t findKernel(std::uint64_t module, std::string_view symbol);
    const Kernel& kernelOf(std::uint64_t kernel) const;
    runtime::KernelFacts factsOf(std::uint64_t kernel) const;
    DeviceAddress findVariable(const runtime::FindVariable& request, const std::string& symbol);
    std::uint32_t residentBlocks(const runtime::CountResidentBlocks& request) const;

    struct Outcome {
        cudaError_t fault = cudaSuccess;
        std::vector<DeviceRange> hostWrites;
        std::string output;
        std::optional<double> predictedUs;
    };
    /// Throws RunEnded after a launch that leaves nothing to go on with.
    Outcome launch(const runtime::Launch& request, ByteView parameters, const SourceLine& place);
    /// As LaunchFollower::doubts().
    std::span<const std::string> doubts() const;

private:
    struct Module {
        DeviceCode code;
        ModuleId id = 0;
    };

    struct FoundKernel {
        const Module& module;
        const Kernel& kernel;
    };

    const Module& moduleOf(std::uint64_t module) const;
    const FoundKernel& found(std::uint64_t kernel) const;
    void checkLimits(const runtime::Launch& request, const KernelLaunch& call) const;
    std::optional<LaunchRecorder> startRecording(const ProgramLaunch& launch, const FoundKernel& found,
                                                 const KernelLaunch& call);
    RunResult runOnDevice(const ProgramLaunch& launch, const Module& module, const KernelLaunch& call);
    void placeFinding(Finding& finding, const ProgramLaunch& launch, ByteView parameters, bool spunInVain);

    Device& m_device;
    ProgramContext m_context;
    ProgramWatch& m_watch;
    ProgramMemory& m_memory;
    SimulationPlan m_simulation;
    std::deque<Module> m_modules;
    std::vector<FoundKernel> m_kernels;
    std::optional<LaunchFollower> m_follower;
};

/// How long a launch may go without a block ending, unless the user has given a time-out.
inline constexpr double stalledLaunchSeconds = 60;

} // namespace kp
