#include "core/worker/protocol.h"

#include "core/base/codec.h"
#include "core/base/limits.h"
#include "core/base/units.h"

namespace kp::protocol {
namespace {

/// srun holds output back until a line is complete.
constexpr std::string_view replyEnd = "\n";

template <typename Body>
void sendMessage(const FileDescriptor& output, const Message<Body>& message) {
    CborWriter writer;
    writer.beginList(2);
    writer.unsignedInteger(message.id);
    codec::write(writer, message.body);
    const Bytes body = writer.take();
    if (body.size() > limits::messageBytes)
        throw badInput("The request or its result is over the limit of {}.", formatBytes(limits::messageBytes));
    Bytes length;
    appendRaw(length, static_cast<std::uint32_t>(body.size()));
    output.writeAll(length);
    output.writeAll(body);
}

std::uint64_t requireWithinLimit(std::uint64_t length) {
    if (length > limits::messageBytes)
        throw systemFailure("A worker's message claims a length of {}.", formatBytes(length));
    return length;
}

std::optional<Bytes> readExactly(const FileDescriptor& input, std::size_t count) {
    Bytes bytes(count);
    return input.readAll(bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

template <typename Body>
std::optional<Message<Body>> receiveMessage(const FileDescriptor& input) {
    const auto prefix = readExactly(input, sizeof(std::uint32_t));
    const auto length = requireWithinLimit(prefix ? loadRaw<std::uint32_t>(prefix->data()) : 0);
    const auto body = prefix ? readExactly(input, length) : std::nullopt;
    if (!body)
        return std::nullopt;
    Message<Body> message;
    CborReader reader(*body);
    reader.beginListOf(2);
    message.id = reader.unsignedInteger();
    codec::read(reader, message.body);
    return message;
}

} // namespace

Failure Failure::of(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const LaunchRefused*>(&exception))
        return {error->kind(), error->what(), error->where()};
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return {error->kind(), error->what()};
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
        return {ErrorKind::System, "The worker ran out of memory."};
    return {ErrorKind::System, exception.what()};
}

void Failure::raise() const {
    if (refused)
        throw LaunchRefused(*refused, message);
    throw Error(kind, message);
}

void send(const FileDescriptor& output, const Request& request) {
    sendMessage(output, request);
}

void send(const FileDescriptor& output, const Reply& reply) {
    sendMessage(output, reply);
    output.writeAll(asBytes(replyEnd));
}

void forEachSpec(RequestBody& request, const std::function<void(BufferSpec&)>& use) {
    if (auto* plan = std::get_if<LaunchPlan>(&request)) {
        std::ranges::for_each(plan->buffers, use);
    } else if (auto* race = std::get_if<Race>(&request)) {
        for (LaunchPlan& other : race->others)
            std::ranges::for_each(other.buffers, use);
    } else if (auto* keep = std::get_if<KeepResults>(&request); keep != nullptr && keep->given) {
        std::ranges::for_each(keep->given->buffers, use);
    } else if (auto* check = std::get_if<CheckPlan>(&request)) {
        std::ranges::for_each(check->expectations, use, &Expectation::contents);
    }
}

std::optional<Request> receiveRequest(const FileDescriptor& input) {
    return receiveMessage<RequestBody>(input);
}

std::optional<Reply> receiveReply(const FileDescriptor& input) {
    std::optional<Reply> reply = receiveMessage<ReplyBody>(input);
    if (reply && !readExactly(input, replyEnd.size()))
        reply.reset();
    return reply;
}

} // namespace kp::protocol
