#include "core/program/runtime_server.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/binary/binary.h"
#include "core/device/launch_limits.h"
#include "core/ptx/module.h"
#include "core/source/tokens.h"

#include <driver_types.h>

namespace kp {
namespace {

using runtime::Call;

/// Without the attribute that raises it, which the stand-in runtime lacks.
constexpr std::uint64_t mostDynamicSharedBytes = 48U << 10U;

/// The simulator's addresses lie above all of the host's.
constexpr DeviceAddress firstAddressAboveHost = DeviceAddress{1} << 47U;

/// "d_a" from `cudaMalloc((void**)&d_a, size);`.
std::optional<std::string> pointerNamedOn(const SourceLine& place) {
    const std::string text = regularFileStatus(place.file) ? readFile(place.file, limits::sourceBytes) : "";
    const std::vector<std::string_view> lines = splitLines(text);
    if (place.line < 1 || place.line > std::ssize(lines))
        return std::nullopt;
    const std::vector<Token> tokens = tokenize(lines[static_cast<std::size_t>(place.line - 1)]);
    const auto call = std::ranges::find(tokens, "cudaMalloc", &Token::text);
    const auto taken = std::ranges::find(call, tokens.end(), "&", &Token::text);
    const bool isPlain = tokens.end() - taken > 2 && isAmong(taken[2].text, {",", ")"}) &&
                         std::ranges::count(tokens, "cudaMalloc", &Token::text) == 1;
    return isPlain ? std::optional(std::string(taken[1].text)) : std::nullopt;
}

} // namespace

RuntimeServer::RuntimeServer(Device& device, const Toolkit& toolkit, const fs::path& executable,
                             SimulationPlan simulation)
    : m_device(device), m_toolkit(toolkit), m_buildFolder(executable.parent_path()), m_lines(executable),
      m_simulation(std::move(simulation)) {}

void RuntimeServer::serve(const FileDescriptor& connection, const std::stop_token& stop) {
    for (Bytes head(sizeof(runtime::Request)); connection.readAll(head);) {
        const auto request = loadRaw<runtime::Request>(head.data());
        if (request.payloadBytes > limits::messageBytes)
            throw badInput("The program wrote to descriptor {}, which its CUDA runtime needs.",
                           runtime::connectionDescriptor);
        Bytes payload(request.payloadBytes);
        if (!connection.readAll(payload))
            return;
        const Answer answered = answer(request, payload, stop);
        if (!m_canGoOn)
            return;
        Bytes reply;
        appendRaw(reply, runtime::Reply{answered.error, answered.value, answered.payload.size()});
        try {
            connection.writeAll(reply);
            connection.writeAll(answered.payload);
        } catch (const std::system_error&) { // Another of its threads has ended the program.
            return;
        }
    }
}

RuntimeServer::Answer RuntimeServer::answer(const runtime::Request& request, const Bytes& payload,
                                            const std::stop_token& stop) {
    const std::uint64_t first = request.arguments[0];
    Answer answered;
    m_holdsOutput = m_holdsOutput && request.call != Call::Synchronize;
    if (m_stickyError != cudaSuccess && request.call != Call::LoadModule && request.call != Call::FreeAll)
        return {m_stickyError};
    switch (request.call) {
    case Call::LoadModule:
        return loadModule(payload);
    case Call::DescribeKernel:
        for (const Parameter& parameter : kernelOf(first, asText(payload)).parameters)
            appendRaw(answered.payload, parameter.type.size);
        break;
    case Call::Launch:
        return launch(request, payload, stop);
    case Call::FindVariable:
        return findVariable(first, std::string(asText(payload)));
    case Call::Allocate:
        return allocate(request);
    case Call::Free:
        if (m_allocations.erase(first) == 0)
            return {cudaErrorInvalidValue};
        m_device.free(first);
        break;
    case Call::FreeAll:
        for (const auto& [address, bytes] : std::exchange(m_allocations, {}))
            m_device.free(address);
        break;
    case Call::Locate:
        return {.value = static_cast<std::uint64_t>(locate(first, request.arguments[1]))};
    case Call::Write:
        m_device.write(first, payload);
        break;
    case Call::Read:
        answered.payload.resize(request.arguments[1]);
        m_device.read(first, answered.payload);
        break;
    case Call::Synchronize:
        break;
    case Call::NoteErrorRead:
        m_unreadRefusals.clear();
        break;
    }
    return answered;
}

RuntimeServer::Answer RuntimeServer::loadModule(ByteView fatbin) {
    const std::vector<BinaryImage> images = readBinary(fatbin);
    const auto image = std::ranges::find_if(images, [](const BinaryImage& each) { return !each.ptx.empty(); });
    if (image == images.end())
        throw badInput("The program holds no PTX, which the simulator needs.");
    Module module{m_device.load({.ptx = image->ptx}), image->kernels};
    for (const auto& [number, file] : ptx::parse(image->ptx).files) {
        if (isUsers(file))
            module.userFiles.push_back(file);
    }
    m_modules.push_back(std::move(module));
    return {.value = m_modules.size() - 1};
}

const Kernel& RuntimeServer::kernelOf(std::uint64_t module, std::string_view symbol) const {
    const std::vector<Kernel>& kernels = m_modules.at(module).kernels;
    const auto kernel = std::ranges::find(kernels, symbol, &Kernel::symbol);
    if (kernel == kernels.end())
        throw badInput("The program launches {}, but holds no code for it.", symbol);
    return *kernel;
}

RuntimeServer::Answer RuntimeServer::launch(const runtime::Request& request, ByteView payload,
                                            const std::stop_token& stop) {
    const auto shapeAt = [&](std::size_t first) {
        const auto side = [&](std::size_t axis) { return static_cast<std::uint32_t>(request.arguments[first + axis]); };
        return Dim3{side(0), side(1), side(2)};
    };
    const std::string_view symbol = asText(payload).substr(0, asText(payload).find('\0'));
    const Kernel& kernel = kernelOf(request.arguments[0], symbol);
    const std::uint64_t sharedBytes = request.arguments[7];
    KernelLaunch call{
        kernel.symbol, kernel.traits, shapeAt(1), shapeAt(4), {}, static_cast<std::uint32_t>(sharedBytes)};
    std::string_view rest = asText(payload).substr(symbol.size() + 1);
    for (const Parameter& parameter : kernel.parameters) {
        const ByteView value = asBytes(rest.substr(0, parameter.type.size));
        call.parameters.emplace_back(value.begin(), value.end());
        rest.remove_prefix(value.size());
    }

    const Module& module = m_modules.at(request.arguments[0]);
    const SourceLine place = callerOf(request);
    m_simulation.userFiles = module.userFiles;
    try {
        if (sharedBytes > mostDynamicSharedBytes)
            throw refusal(LaunchPart::SharedBytes, "It asks for {} bytes, but the limit is {}.", sharedBytes,
                          mostDynamicSharedBytes);
        RunResult result = m_device.launch(module.id, call, m_simulation, {stop});
        m_launches.push_back({kernel.name, place, call.grid, call.block});
        noteFault(result);
        m_holdsOutput = m_holdsOutput || !result.output.empty();
        mergeFindings(m_findings, std::move(result.findings));
        const std::string printed = result.output + (result.isOutputCut ? describeCutOutput() + '\n' : "");
        return {.payload = {printed.begin(), printed.end()}};
    } catch (const LaunchRefused& refused) {
        mergeFindings(
            m_unreadRefusals,
            {{FindingKind::Fault,
              fmt::format("{} did not run, and the program did not ask cudaGetLastError() why. Its {} is refused. {}",
                          kernel.name,
                          refused.where().part == LaunchPart::SharedBytes ? "dynamic shared memory"
                                                                          : nameOf(refused.where().part),
                          refused.what()),
              place.file, place.line}});
        // CUDA 13 gave up the error of its own for a launch's shape.
        const bool isShape = refused.where().part != LaunchPart::SharedBytes;
        return {isShape && m_toolkit.version.major < 13 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue};
    }
}

/// The simulator goes on from a bad address, as a GPU does from most that are just outside an array.
void RuntimeServer::noteFault(const RunResult& result) {
    const auto has = [&](FindingKind kind) { return std::ranges::count(result.findings, kind, &Finding::kind) > 0; };
    m_canGoOn = !has(FindingKind::Unsupported) && !has(FindingKind::Deadlock) && !has(FindingKind::TimedOut);
    if (has(FindingKind::Assert))
        m_stickyError = cudaErrorAssert;
    else if (has(FindingKind::Misaligned))
        m_stickyError = cudaErrorMisalignedAddress;
    else if (!result.isCompleted)
        m_stickyError = has(FindingKind::OutOfBounds) ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
}

RuntimeServer::Answer RuntimeServer::findVariable(std::uint64_t module, const std::string& symbol) {
    const std::optional<DeviceRange> variable = m_device.findVariable(m_modules.at(module).id, symbol);
    if (!variable)
        return {cudaErrorInvalidSymbol};
    m_variables[variable->address] = variable->bytes;
    return {.value = variable->address};
}

RuntimeServer::Answer RuntimeServer::allocate(const runtime::Request& request) {
    const std::uint64_t bytes = request.arguments[0];
    if (bytes == 0)
        return {};
    const SourceLine place = callerOf(request);
    const auto address =
        m_device.allocate({pointerNamedOn(place).value_or(fmt::format("(allocated on line {})", place.line)), bytes});
    if (!address)
        return {cudaErrorMemoryAllocation};
    m_allocations[*address] = bytes;
    return {.value = *address};
}

runtime::Place RuntimeServer::locate(DeviceAddress address, std::uint64_t bytes) const {
    for (const auto* ranges : {&m_allocations, &m_variables}) {
        const auto after = ranges->upper_bound(address);
        if (after == ranges->begin())
            continue;
        const auto [start, size] = *std::prev(after);
        if (address - start < size && bytes <= size - (address - start))
            return runtime::Place::Device;
    }
    return address >= firstAddressAboveHost ? runtime::Place::PastEnd : runtime::Place::Host;
}

bool RuntimeServer::isUsers(const std::string& file) const {
    const fs::path path = fs::path(file).lexically_normal();
    return path.is_absolute() && !m_toolkit.ownsHeader(path.native()) && !path.native().starts_with("/usr/") &&
           !path.native().starts_with(m_buildFolder.native());
}

SourceLine RuntimeServer::callerOf(const runtime::Request& request) const {
    for (const std::uint64_t returnAddress : request.callers) {
        if (const auto place = m_lines.lineAt(returnAddress - 1); place && isUsers(place->file))
            return *place;
    }
    return {};
}

std::vector<Finding> RuntimeServer::findings() const {
    std::vector<Finding> all = m_findings;
    all.insert(all.end(), m_unreadRefusals.begin(), m_unreadRefusals.end());
    return all;
}

} // namespace kp
