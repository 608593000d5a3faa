#pragma once

#include "core/base/codec.h"
#include "core/base/limits.h"
#include "core/program/program.h"
#include "core/worker/protocol.h"

/// What `kpad worker --program` and its client say to each other, on the worker's descriptor 3. The worker's standard
/// streams are the program's.
///
/// Each message is a little-endian u32 length and that many bytes of CBOR. The client sends one Job, and closes its
/// side to stop it. The last of the worker's messages is a ProgramRun or a Failure.
namespace kp::protocol {

struct ProgramJob {
    std::string version = KERNELPAD_VERSION;
    ProgramRequest request;
    // What the client's Environment has besides the toolkit.
    fs::path cacheRoot;
    std::vector<std::string> workerCommand;
    fs::path devicesFile;
    std::vector<fs::path> disassemblers; ///< The worker is told only where the toolkit is.
};
KP_MEMBERS(ProgramJob, version, request, cacheRoot, workerCommand, devicesFile, disassemblers)

struct ProgramStarted {};

struct LaunchProgress {
    ProgramLaunch launch;
    double fraction = 0;
};
KP_MEMBERS(LaunchProgress, launch, fraction)

struct RemoteNotice {
    std::string line;
};
KP_MEMBERS(RemoteNotice, line)

using ProgramNews = std::variant<Diagnostic, ProgramStarted, ProgramStep, std::vector<Finding>, LaunchProgress,
                                 RemoteNotice, ProgramRun, Failure>;

template <typename Body>
void sendFramed(const FileDescriptor& connection, const Body& message) {
    const Bytes body = encode(message);
    Bytes frame;
    appendRaw(frame, static_cast<std::uint32_t>(body.size()));
    frame.insert(frame.end(), body.begin(), body.end());
    connection.writeAll(frame);
}

/// Blocks. Gives nothing once the other end has gone, and throws Error for what is not a message.
template <typename Body>
std::optional<Body> receiveFramed(const FileDescriptor& connection) {
    Bytes bytes(sizeof(std::uint32_t));
    if (!connection.readAll(bytes))
        return std::nullopt;
    const auto length = loadRaw<std::uint32_t>(bytes.data());
    if (length > limits::messageBytes)
        throw systemFailure("A worker's message claims a length of {} bytes.", length);
    bytes.resize(length);
    return connection.readAll(bytes) ? std::optional(decode<Body>(bytes)) : std::nullopt;
}

} // namespace kp::protocol
