#include "core/worker/protocol.h"

#include "core/base/limits.h"
#include "core/base/units.h"
#include "core/compile/codec.h"
#include "core/launch/codec.h"

namespace kp {

KP_CODEC(UnsavedFile, path, text)
KP_CODEC(CompileRequest, sourcePath, source, target, options, workingFolder, unsavedHeaders, expectsEdits,
         skipsInstances)
KP_CODEC(CompileOutput, succeeded, log, diagnostics, cubin, ptx, kernels, hasNamedParameters, dependencies,
         libraryFolders, uncacheableBecause, report, usedPrecompiledHeaders)

namespace protocol {

KP_CODEC(OpenDevice, kind, index)
KP_CODEC(ReadBuffer, buffer, layer, offset, count)
KP_CODEC(Summarize, view, mostBins)
KP_CODEC(MakeThumbnail, view, viewport)
KP_CODEC(KeepResults, id)
KP_CODEC(FindResults, id)
KP_CODEC(Race, rivals, options)
KP_CODEC(DataPart, bytes, problem)
KP_CODEC(KeepAlive, seconds)
KP_CODEC(NeedData, id, firstElement, elementBytes, count)
KP_CODEC(Found, isThere)
KP_CODEC(KernelState, isRunning)
KP_CODEC(Progress, fraction)
KP_CODEC(Failure, kind, message, setupField)

namespace {

using nlohmann::json;

/// srun holds output back until a line is complete.
constexpr std::string_view replyEnd = "\n";

template <typename Body>
void sendMessage(const FileDescriptor& output, const Message<Body>& message) {
    const auto toNode = []<typename Alternative>(const Alternative& body) {
        if constexpr (std::is_empty_v<Alternative>)
            return json();
        else if constexpr (std::is_same_v<Alternative, Bytes>)
            return json(body.size());
        else
            return json(body);
    };
    const Bytes body = writeCbor(json::array({message.id, message.body.index(), std::visit(toNode, message.body)}));
    if (body.size() > limits::messageBytes)
        throw badInput("The request or its result is over the limit of {}.", formatBytes(limits::messageBytes));
    Bytes length;
    appendRaw(length, static_cast<std::uint32_t>(body.size()));
    output.writeAll(length);
    output.writeAll(body);
    if constexpr (std::is_same_v<Body, ReplyBody>) {
        if (const auto* raw = std::get_if<Bytes>(&message.body))
            output.writeAll(*raw);
        output.writeAll(asBytes(replyEnd));
    }
}

std::uint64_t requireWithinLimit(std::uint64_t length) {
    if (length > limits::messageBytes)
        throw systemFailure("A worker's message claims a length of {}.", formatBytes(length));
    return length;
}

template <typename Body, std::size_t Index = 0>
Body readBody(std::size_t index, const json& node) {
    if constexpr (Index == std::variant_size_v<Body>) {
        throw systemFailure("A worker's message is of the unknown kind {}.", index);
    } else {
        using Alternative = std::variant_alternative_t<Index, Body>;
        if (index != Index)
            return readBody<Body, Index + 1>(index, node);
        if constexpr (std::is_empty_v<Alternative>)
            return Alternative();
        else if constexpr (std::is_same_v<Alternative, Bytes>)
            return Bytes(requireWithinLimit(node.get<std::uint64_t>()));
        else
            return node.get<Alternative>();
    }
}

std::optional<Bytes> readExactly(const FileDescriptor& input, std::size_t count) {
    Bytes bytes(count);
    return receiveRaw(input, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

template <typename Body>
std::optional<Message<Body>> receiveMessage(const FileDescriptor& input) {
    const auto prefix = readExactly(input, sizeof(std::uint32_t));
    const auto length = requireWithinLimit(prefix ? loadRaw<std::uint32_t>(prefix->data()) : 0);
    const auto body = prefix ? readExactly(input, length) : std::nullopt;
    if (!body)
        return std::nullopt;
    try {
        const json node = parseCbor(*body);
        return Message<Body>{node.at(0).get<std::uint64_t>(),
                             readBody<Body>(node.at(1).get<std::size_t>(), node.at(2))};
    } catch (const json::exception& failure) {
        throw systemFailure("A worker's message is malformed: {}", failure.what());
    }
}

} // namespace

Failure Failure::of(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const SetupError*>(&exception); error != nullptr && error->name().empty())
        return {error->kind(), error->problem(), static_cast<int>(error->field())};
    if (const auto* error = dynamic_cast<const Error*>(&exception))
        return {error->kind(), error->what()};
    if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr)
        return {ErrorKind::System, "The worker ran out of memory."};
    return {ErrorKind::System, exception.what()};
}

void Failure::raise() const {
    if (setupField)
        throw SetupError(static_cast<SetupField>(*setupField), "", message);
    throw Error(kind, message);
}

void send(const FileDescriptor& output, const Request& request) {
    sendMessage(output, request);
}

void send(const FileDescriptor& output, const Reply& reply) {
    sendMessage(output, reply);
}

void forEachSpec(RequestBody& request, const std::function<void(BufferSpec&)>& use) {
    if (auto* plan = std::get_if<LaunchPlan>(&request)) {
        std::ranges::for_each(plan->buffers, use);
    } else if (auto* race = std::get_if<Race>(&request)) {
        for (LaunchPlan& rival : race->rivals)
            std::ranges::for_each(rival.buffers, use);
    } else if (auto* check = std::get_if<CheckPlan>(&request)) {
        std::ranges::for_each(check->expectations, use, &Expectation::contents);
    }
}

bool receiveRaw(const FileDescriptor& input, std::span<std::uint8_t> target) {
    try {
        while (!target.empty()) {
            const std::size_t got = input.readSome(target);
            if (got == 0)
                return false;
            target = target.subspan(got);
        }
    } catch (const std::system_error&) { // A connection that was reset has ended too.
        return false;
    }
    return true;
}

std::optional<Request> receiveRequest(const FileDescriptor& input) {
    return receiveMessage<RequestBody>(input);
}

std::optional<Reply> receiveReply(const FileDescriptor& input) {
    std::optional<Reply> reply = receiveMessage<ReplyBody>(input);
    auto* raw = reply ? std::get_if<Bytes>(&reply->body) : nullptr;
    if ((raw != nullptr && !receiveRaw(input, *raw)) || (reply && !readExactly(input, replyEnd.size())))
        reply.reset();
    return reply;
}

} // namespace protocol
} // namespace kp
