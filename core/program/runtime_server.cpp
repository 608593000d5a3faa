#include "core/program/runtime_server.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/device/occupancy.h"
#include "core/program/memory_watch.h"

#include <sys/socket.h>

namespace kp {
namespace {

using runtime::Call;

Error garbledRequest() {
    return badInput("The program wrote to descriptor {}, which its CUDA runtime needs.", runtime::connectionDescriptor);
}

/// Takes a call's struct off the front of its payload, and leaves the tail.
template <typename Arguments>
Arguments takeArguments(ByteView& payload) {
    if (payload.size() < sizeof(Arguments))
        throw garbledRequest();
    return loadRaw<Arguments>(std::exchange(payload, payload.subspan(sizeof(Arguments))).data());
}

/// The descriptor travels with the first byte.
void sendWithDescriptor(const FileDescriptor& connection, Bytes& bytes, const FileDescriptor& passed) {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    iovec first{bytes.data(), 1};
    const msghdr message{nullptr, 0, &first, 1, control.data(), control.size(), 0};
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    *header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    storeRaw(CMSG_DATA(header), passed.get());
    if (::sendmsg(connection.get(), &message, MSG_NOSIGNAL) != 1)
        throwErrno();
    connection.writeAll(ByteView(bytes).subspan(1));
}

runtime::DeviceFacts factsOf(const PresentedGpu& gpu, bool reachesHostMemory) {
    const DeviceInfo& info = gpu.info;
    const Architecture& architecture = architectureOf(info.capability);
    runtime::DeviceFacts facts{
        .memoryBytes = info.memoryBytes,
        .capability = info.capability,
        .multiprocessors = static_cast<int>(info.multiprocessors),
        .threadsPerMultiprocessor = static_cast<int>(architecture.warps * Architecture::threadsPerWarp),
        .blocksPerMultiprocessor = static_cast<int>(occupancyOf({architecture, {.registers = 1}}).blocks),
        .sharedBytesPerMultiprocessor = static_cast<int>(architecture.sharedBytes),
        .mostSharedBytesPerBlock = static_cast<int>(info.maxSharedBytesPerBlock),
        .reservedSharedBytes = static_cast<int>(architecture.reservedSharedBytes()),
        .l2Bytes = static_cast<int>(info.l2Bytes),
        .clockKHz = static_cast<int>(info.boostClockMHz * 1000),
        .memoryClockKHz = gpu.memoryClockMHz * 1000,
        .busBits = gpu.busBits,
        .reachesHostMemory = reachesHostMemory ? 1 : 0};
    // Programs print this above their times.
    const std::string name = (info.can.interpretPtx ? "Kernelpad simulator as " : "") + info.name;
    name.copy(facts.name.data(), facts.name.size() - 1);
    return facts;
}

/// Sixteen lanes of the PCI Express that such cards have, at the share of its peak that copies of pinned memory reach.
double linkBytesPerUsOf(int capability) {
    constexpr double thirdGeneration = 15'750;
    constexpr double shareOfPeak = 0.85;
    return shareOfPeak * thirdGeneration * (capability >= 90 ? 4 : (capability >= 80 ? 2 : 1));
}

} // namespace

void RuntimeServer::serve(const FileDescriptor& connection) try {
    Bytes payload;
    for (Bytes head(sizeof(runtime::Request)); connection.readAll(head); m_place = {}) {
        const auto request = loadRaw<runtime::Request>(head.data());
        if (request.payloadBytes > limits::messageBytes)
            throw garbledRequest();
        payload.resize(request.payloadBytes);
        if (!connection.readAll(payload))
            return;
        m_place = m_watch.source().callerOf(request.callers);
        Answer answered;
        cudaError_t error = cudaSuccess;
        try {
            answered = answer(request.call, payload);
        } catch (const CallFailure& failure) {
            error = failure.error;
            m_watch.expectFailure(failure);
        }
        m_watch.announceFindings();
        Bytes reply = rawBytesOf(runtime::Reply{error, answered.value, answered.payload.size()});
        reply.insert(reply.end(), answered.payload.begin(), answered.payload.end());
        if (answered.passed != nullptr)
            sendWithDescriptor(connection, reply, *answered.passed);
        else
            connection.writeAll(reply);
    }
} catch (const RunEnded&) {
    ::shutdown(connection.get(), SHUT_RDWR); // The program then writes what it has buffered, and exits.
} catch (const std::system_error& failure) {
    if (failure.code() != std::errc::broken_pipe && failure.code() != std::errc::connection_reset)
        throw; // Else a signal, or another of its threads, has ended the program.
}

RuntimeServer::Answer RuntimeServer::answer(Call call, ByteView payload) {
    using namespace runtime;
    switch (call) {
    case Call::NoteWait:
        m_holdsOutput = false;
        break;
    case Call::NoteFailure: {
        const auto failure = takeArguments<NoteFailure>(payload);
        m_watch.noteFailure(failure, asText(payload), m_place);
        break;
    }
    case Call::NoteErrorRead:
        m_watch.noteErrorRead();
        break;
    case Call::NoteCrash:
        m_watch.noteCrash(takeArguments<NoteCrash>(payload), m_place);
        break;
    case Call::NoteEarlyAccess:
        m_watch.noteEarlyAccess(takeArguments<NoteEarlyAccess>(payload), m_place);
        break;
    case Call::NoteEarlyTime:
        m_watch.noteEarlyTime(m_place);
        break;
    case Call::NoteElapsedTime:
        (takeArguments<NoteElapsedTime>(payload).isInPartSimulated != 0 ? m_gaveSimulatedTime : m_gavePredictedTime) =
            true;
        break;
    case Call::NoteWatching:
        m_wasWatched = true;
        break;
    case Call::NoteAllocation:
        if (const Range range = takeArguments<NoteAllocation>(payload).range; range.bytes > 0)
            m_watch.allocations().add({MemoryKind::Device,
                                       {range.address, range.bytes},
                                       m_watch.source().pointerAllocatedOn(m_place),
                                       m_place});
        else
            m_watch.allocations().noteFreed(range.address, m_place);
        break;
    case Call::NoteStep: {
        const auto step = takeArguments<NoteStep>(payload);
        m_watch.noteGpuStep(step, asText(payload), m_place);
        break;
    }
    case Call::NoteOrder:
        if (const StreamPosition own = takeArguments<NoteOrder>(payload).own; m_context.memoryWatch != nullptr)
            m_context.memoryWatch->noteOrder(own, payload);
        break;
    case Call::NoteBadTensorMap:
        return namingBrokenRule(
            [&] { return rawBytesOf(checkedTensorMap(takeArguments<NoteBadTensorMap>(payload).map).address); });
    case Call::Refuse:
        takeArguments<Refuse>(payload);
        m_watch.refuse(asText(payload), m_place);
    case Call::Start:
        return start(takeArguments<Start>(payload));
    default:
        return carryOut(call, payload);
    }
    return {};
}

std::string RuntimeServer::describeEventTimes() const {
    constexpr std::size_t mostDoubts = 3;
    if (!m_gavePredictedTime && !m_gaveSimulatedTime)
        return {};
    std::string text =
        m_gavePredictedTime
            ? fmt::format("The times from cudaEventElapsedTime are predicted for the {}, not measured. Any other "
                          "clock gives the simulator's time, which says nothing about a GPU.",
                          m_gpu.info.name)
            : "";
    if (m_gaveSimulatedTime)
        text += m_gavePredictedTime
                    ? " So do events round a library's call or a launch that has no prediction."
                    : "Any time or rate that the program printed is the simulator's, and says nothing about a GPU, "
                      "since it timed a library's call or a launch that has no prediction.";
    const std::span<const std::string> doubts = m_kernels.value().doubts();
    for (const std::string& doubt : doubts.first(std::min(doubts.size(), mostDoubts)))
        text += " Do not rely on the time of " + doubt;
    return text;
}

RuntimeServer::Answer RuntimeServer::start(const runtime::Start& request) {
    if (m_device == nullptr || m_memory)
        throw garbledRequest();
    m_memory.emplace(*m_device, m_gpu.info, m_watch, m_context.memoryWatch, request.sharedAddress);
    m_kernels.emplace(*m_device, m_context, m_watch, *m_memory);
    runtime::DeviceFacts facts = factsOf(m_gpu, m_device->hostMemory() != nullptr);
    facts.wantsOrder = m_context.memoryWatch != nullptr && m_context.memoryWatch->checks() ? 1 : 0;
    if (m_context.predictedGpu && m_context.build.host.value().readsClock) {
        const GpuProfile& gpu = m_context.predictedGpu->profile;
        facts.memoryBytesPerUs = gpu.memoryBytes * gpu.clockMHz;
        facts.linkBytesPerUs = linkBytesPerUsOf(gpu.capability);
    }
    return {0, rawBytesOf(facts), &m_memory->sharedFile()};
}

RuntimeServer::Answer RuntimeServer::carryOut(Call call, ByteView payload) {
    using namespace runtime;
    if (!m_memory || !m_kernels)
        throw garbledRequest();
    switch (call) {
    case Call::LoadModule:
        takeArguments<LoadModule>(payload);
        return {m_kernels->loadModule(payload, m_place)};
    case Call::FindKernel: {
        const std::uint64_t module = takeArguments<FindKernel>(payload).module;
        Answer found{m_kernels->findKernel(module, asText(payload))};
        found.payload = rawBytesOf(m_kernels->factsOf(found.value));
        for (const Parameter& parameter : m_kernels->kernelOf(found.value).parameters)
            appendRaw<std::uint64_t>(found.payload, parameter.type.size);
        return found;
    }
    case Call::CountResidentBlocks:
        return {m_kernels->residentBlocks(takeArguments<CountResidentBlocks>(payload))};
    case Call::Launch: {
        const auto request = takeArguments<Launch>(payload);
        return launch(request, payload);
    }
    case Call::FindVariable: {
        const auto request = takeArguments<runtime::FindVariable>(payload);
        return {m_kernels->findVariable(request, std::string(asText(payload)))};
    }
    case Call::Allocate: {
        const auto request = takeArguments<Allocate>(payload);
        return {m_memory->allocate(request, asText(payload), m_place)};
    }
    case Call::Free:
        return {m_memory->free(takeArguments<Free>(payload), m_place)};
    case Call::Reset:
        m_memory->reset(m_place);
        return {};
    case Call::DescribePointer:
        return {static_cast<std::uint64_t>(m_memory->kindAt(takeArguments<DescribePointer>(payload).address))};
    case Call::CountFreeBytes:
        return {m_memory->freeBytes()};
    case Call::CheckCopy:
        return {0, rawBytesOf(m_memory->checkCopy(takeArguments<CheckCopy>(payload), m_place))};
    case Call::Move:
        m_memory->move(takeArguments<Move>(payload));
        return {};
    case Call::Fill:
        return {static_cast<std::uint64_t>(m_memory->fill(takeArguments<runtime::Fill>(payload), m_place))};
    case Call::CreateTexture:
        return {m_memory->createTexture(takeArguments<CreateTexture>(payload), m_place)};
    case Call::DestroyTexture:
        m_memory->destroyTexture(takeArguments<runtime::DestroyTexture>(payload).texture);
        return {};
    case Call::EncodeTensorMap:
        return namingBrokenRule(
            [&] { return m_memory->encodeTensorMap(checkedTensorMap(takeArguments<EncodeTensorMap>(payload))); });
    case Call::MoveTensorMap: {
        const DeviceAddress address = takeArguments<MoveTensorMap>(payload).address;
        return namingBrokenRule([&] { return m_memory->moveTensorMap(payload, address); });
    }
    default:
        throw garbledRequest();
    }
}

RuntimeServer::Answer RuntimeServer::namingBrokenRule(const std::function<Bytes()>& encode) try {
    return {0, encode()};
} catch (const Error& broken) {
    if (broken.kind() != ErrorKind::BadInput)
        throw;
    const Diagnostic warning{Severity::Warning, m_place.file, m_place.line, 0,
                             fmt::format("The driver refuses this tensor map. {}", broken.what())};
    if (std::exchange(m_lastBrokenRule, warning) != warning)
        m_watch.events().onDiagnostic(warning);
    throw CallFailure{.isReported = true};
}

RuntimeServer::Answer RuntimeServer::launch(const runtime::Launch& request, ByteView parameters) {
    const ProgramKernels::Outcome outcome = m_kernels.value().launch(request, parameters, m_place);
    Bytes payload =
        rawBytesOf(runtime::Launched{outcome.fault, outcome.hostWrites.size(), outcome.predictedUs.value_or(0)});
    for (const DeviceRange& written : outcome.hostWrites)
        appendRaw(payload, runtime::Range{written.address, written.bytes});
    payload.insert(payload.end(), outcome.output.begin(), outcome.output.end());
    m_holdsOutput = m_holdsOutput || !outcome.output.empty();
    return {0, std::move(payload)};
}

} // namespace kp
