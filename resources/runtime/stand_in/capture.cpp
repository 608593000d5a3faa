// Capturing streams' work into a graph.

#include "resources/runtime/stand_in/graphs.h"

#include <algorithm>
#include <utility>

namespace kp::runtime {
namespace {

thread_local cudaStreamCaptureMode threadCaptureMode = cudaStreamCaptureModeGlobal;
thread_local std::vector<std::shared_ptr<Capture>> threadCaptures;
std::uint64_t lastCaptureId = 0;

void beginCapture(Stream& stream, cudaGraph_t graph, cudaStreamCaptureMode mode) {
    require(&stream != allStreams().front(), cudaErrorStreamCaptureUnsupported,
            "The default stream cannot be captured.");
    require(!stream.capture, cudaErrorIllegalState, "The stream is being captured already.");
    if (graph == nullptr)
        graph = only<Graphs>().editable.add(std::make_shared<Graph>());
    stream.capture = std::make_shared<Capture>(Capture{graph, ++lastCaptureId, &stream, mode});
    threadCaptures.push_back(stream.capture);
}

NodeSet withAncestors(const Graph& graph, std::vector<cudaGraphNode_t> nodes) {
    NodeSet reached;
    while (!nodes.empty()) {
        cudaGraphNode_t node = nodes.back();
        nodes.pop_back();
        if (reached.insert(node).second)
            nodes.insert(nodes.end(), graph.nodes.at(node).dependencies.begin(),
                         graph.nodes.at(node).dependencies.end());
    }
    return reached;
}

cudaGraph_t endCapture(Stream& origin) {
    const std::shared_ptr<Capture> capture = origin.capture;
    require(capture != nullptr, cudaErrorIllegalState, "The stream is not being captured.");
    require(capture->origin == &origin, cudaErrorStreamCaptureUnmatched);
    const NodeSet joined = withAncestors(graphOf(capture->graph), origin.frontier);
    bool isJoined = true;
    for (Stream* stream : allStreams()) {
        if (stream->capture != capture)
            continue;
        stream->capture.reset();
        for (cudaGraphNode_t node : std::exchange(stream->frontier, {}))
            isJoined = isJoined && joined.count(node) > 0;
    }
    capture->hasEnded = true;
    threadCaptures.erase(std::remove(threadCaptures.begin(), threadCaptures.end(), capture), threadCaptures.end());
    require(!capture->isInvalidated, cudaErrorStreamCaptureInvalidated);
    require(isJoined, cudaErrorStreamCaptureUnjoined, "The first stream must wait for an event of each other stream.");
    return capture->graph;
}

cudaStreamCaptureStatus statusOf(const Stream& stream) {
    if (!stream.capture)
        return cudaStreamCaptureStatusNone;
    return stream.capture->isInvalidated ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

template <typename T>
void giveIfWanted(T* place, T value) {
    if (place != nullptr)
        *place = value;
}

} // namespace

void invalidate(Capture& capture, cudaError_t error, const char* explanation) {
    capture.isInvalidated = true;
    throw Failure{error, explanation};
}

void checkCapture(Stream& stream) {
    require(!stream.capture || !stream.capture->isInvalidated, cudaErrorStreamCaptureInvalidated);
    if (stream.id != 0 || lastCaptureId == 0)
        return;
    for (const Stream* other : allStreams()) {
        if (other->capture && (other->flags & cudaStreamNonBlocking) == 0)
            invalidate(*other->capture, cudaErrorStreamCaptureImplicit, "The default stream is used during a capture.");
    }
}

void addCaptured(Stream& stream, Work work) {
    stream.frontier = {
        graphOf(stream.capture->graph).add(std::move(work), stream.frontier.data(), stream.frontier.size())};
}

/// A GPU also forbids it during another thread's capture. Whether that is under way depends on timing.
void forbidDuringCapture() {
    for (const std::shared_ptr<Capture>& capture : threadCaptures) {
        if (!capture->hasEnded && capture->mode != cudaStreamCaptureModeRelaxed &&
            threadCaptureMode != cudaStreamCaptureModeRelaxed)
            invalidate(*capture, cudaErrorStreamCaptureUnsupported, "A stream is being captured.");
    }
}

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    return apiCall(__func__, [&] { beginCapture(streamOf(stream), nullptr, mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* /*edges*/, std::size_t count,
                                          cudaStreamCaptureMode mode) {
    return apiCall(__func__, [&] {
        graphOf(graph);
        beginCapture(streamOf(stream), graph, mode);
        streamOf(stream).frontier.assign(after, after + count);
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return apiCall(__func__, [&] {
        giveIfWanted<cudaGraph_t>(graph, nullptr);
        giveIfWanted(graph, endCapture(streamOf(stream)));
    });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
    return apiCall(__func__, [&] { given(status) = statusOf(streamOf(stream)); });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** frontier,
                                     KP_EDGE_DATA(const cudaGraphEdgeData**) std::size_t* count) {
    return apiCall(__func__, [&] {
        const Stream& stream = streamOf(handle);
        given(status) = statusOf(stream);
        if (!stream.capture)
            return;
        giveIfWanted<unsigned long long>(id, stream.capture->id);
        giveIfWanted(graph, stream.capture->graph);
        giveIfWanted(frontier, stream.frontier.data());
        giveIfWanted(count, stream.frontier.size());
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t* nodes,
                                                KP_EDGE_DATA(const cudaGraphEdgeData*) std::size_t count,
                                                unsigned flags) {
    return apiCall(__func__, [&] {
        Stream& stream = streamOf(handle);
        require(stream.capture != nullptr, cudaErrorIllegalState, "The stream is not being captured.");
        std::vector<cudaGraphNode_t> frontier(nodes, nodes + count);
        for (cudaGraphNode_t node : frontier)
            require(graphOf(stream.capture->graph).nodes.count(node) > 0);
        if (flags != cudaStreamSetCaptureDependencies)
            frontier.insert(frontier.end(), stream.frontier.begin(), stream.frontier.end());
        stream.frontier = frontier;
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
    return apiCall(__func__, [&] { std::swap(given(mode), threadCaptureMode); });
}

} // extern "C"

} // namespace kp::runtime
