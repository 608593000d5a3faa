#pragma once

#include "core/program/gpu_models.h"
#include "core/program/program_kernels.h"

namespace kp {

/// Answers what Kernelpad's code inside a program says (runtime_calls.h). For the stand-in runtime it carries out each
/// call on a device, with the errors that a GPU gives.
class RuntimeServer {
public:
    /// `device` is null for a program on NVIDIA's runtime, which only tells.
    RuntimeServer(Device* device, const PresentedGpu& gpu, const ProgramContext& context, ProgramWatch& watch)
        : m_device(device), m_gpu(gpu), m_context(context), m_watch(watch) {}

    /// Answers until the program ends, or a finding leaves nothing to go on with. Throws Error for a stop.
    void serve(const FileDescriptor& connection);

    /// Whether a kernel has printed since the program last waited for the device.
    bool holdsOutput() const { return m_holdsOutput; }
    /// Whether CUPTI has watched the program.
    bool wasWatched() const { return m_wasWatched; }
    /// Says what the times from the program's events are. Empty unless they were predicted.
    std::string describeEventTimes() const;
    /// Of the call that is being answered; line 0 between calls.
    const SourceLine& place() const { return m_place; }

private:
    struct Answer {
        std::uint64_t value = 0;
        Bytes payload;
        const FileDescriptor* passed = nullptr;
    };

    Answer answer(runtime::Call call, ByteView payload);
    Answer carryOut(runtime::Call call, ByteView payload);
    Answer start(const runtime::Start& request);
    Answer launch(const runtime::Launch& request, ByteView parameters);
    /// The driver says only "invalid argument".
    Answer namingBrokenRule(const std::function<Bytes()>& encode);

    Device* m_device;
    const PresentedGpu& m_gpu;
    ProgramContext m_context;
    ProgramWatch& m_watch;
    std::optional<ProgramMemory> m_memory; ///< These two exist from the program's first call on.
    std::optional<ProgramKernels> m_kernels;
    SourceLine m_place;
    Diagnostic m_lastBrokenRule;
    bool m_holdsOutput = false;
    bool m_wasWatched = false;
    bool m_gavePredictedTime = false;
    bool m_gaveSimulatedTime = false;
};

} // namespace kp
