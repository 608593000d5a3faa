// Each kind of node of a graph.

#include "resources/runtime/stand_in/graphs.h"
#include "resources/runtime/stand_in/memory.h"
#include "resources/runtime/stand_in/modules.h"
#include <list>

namespace kp::runtime {
namespace {

Node& nodeOf(cudaGraphNode_t handle) {
    return graphWith(handle).nodes.at(handle);
}

cudaGraphNode_t handleOfCopy(const Graph& graph, cudaGraphNode_t original) {
    for (const auto& [handle, node] : graph.nodes) {
        if (node.original == original)
            return handle;
    }
    throw Failure{cudaErrorInvalidValue, "The node was not in the graph that this one was made from."};
}

Node& copyIn(Graph& graph, cudaGraphNode_t original) {
    return graph.nodes.at(handleOfCopy(graph, original));
}

void replace(Node& node, Work work) {
    require(node.work.type == work.type, cudaErrorInvalidValue, "The node is of another type.");
    node.work = std::move(work);
}

template <typename Parameters>
Work kernelNodeWork(const Parameters& launch) {
    if (launch.extra != nullptr)
        refuse("a kernel node whose arguments are in `extra`");
    return launchWork({launch.func, launch.gridDim, launch.blockDim, launch.sharedMemBytes}, launch.kernelParams);
}

template <typename Parameters>
Work hostNodeWork(const Parameters& call) {
    require(call.fn != nullptr);
    return hostWork([call] { call.fn(call.userData); });
}

Work conditionalWork(cudaConditionalNodeParams& conditional) {
    const cudaGraphConditionalNodeType type = conditional.type;
    const unsigned mostBodies = type == cudaGraphCondTypeWhile ? 1 : type == cudaGraphCondTypeIf ? 2 : conditional.size;
    require(conditional.size > 0 && conditional.size <= mostBodies);
    Work work{cudaGraphNodeTypeConditional,
              [type, place = pointerTo(conditional.handle)](const Work& own, Stream& stream) {
                  const auto value = [place] {
                      unsigned result = 0;
                      copyNow(linearCopy(&result, place, sizeof result), CopyRole::Internal);
                      return result;
                  };
                  if (type == cudaGraphCondTypeWhile) {
                      while (!hasFaulted() && value() != 0)
                          own.bodies[0]->run(stream);
                      return;
                  }
                  const unsigned chosen = type == cudaGraphCondTypeSwitch ? value() : value() != 0 ? 0 : 1;
                  if (chosen < own.bodies.size())
                      own.bodies[chosen]->run(stream);
              }};
    // The caller reads the handles for as long as the node lasts.
    std::vector<cudaGraph_t>& handles = only<std::list<std::vector<cudaGraph_t>>>().emplace_back();
    while (handles.size() < conditional.size)
        handles.push_back(only<Graphs>().editable.add(work.bodies.emplace_back(std::make_shared<Graph>())));
    conditional.phGraph_out = handles.data();
    return work;
}

Work workOf(cudaGraphNodeParams& node) {
    const cudaMemsetParamsV2& fill = node.memset;
    switch (node.type) {
    case cudaGraphNodeTypeKernel:
        return kernelNodeWork(node.kernel);
    case cudaGraphNodeTypeMemcpy:
        return copyWork(copyOf(node.memcpy.copyParams));
    case cudaGraphNodeTypeMemset:
        return fillWork({fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height});
    case cudaGraphNodeTypeHost:
        return hostNodeWork(node.host);
    case cudaGraphNodeTypeGraph:
        return childGraphWork(graphOf(node.graph.graph));
    case cudaGraphNodeTypeEmpty:
        return {};
    case cudaGraphNodeTypeWaitEvent:
        return waitWork(node.eventWait.event);
    case cudaGraphNodeTypeEventRecord:
        return recordWork(node.eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
        return allocationWork(node.alloc.bytesize, node.alloc.dptr);
    case cudaGraphNodeTypeMemFree:
        return freeingWork(node.free.dptr);
    case cudaGraphNodeTypeConditional:
        return conditionalWork(node.conditional);
    default:
        refuse("a graph's node for external semaphores");
    }
}

} // namespace

extern "C" {

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                  std::size_t count) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add({}, after, count); });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   std::size_t count, const cudaKernelNodeParams* launch) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(kernelNodeWork(given(launch)), after, count); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
    return apiCall(__func__, [&] { replace(nodeOf(node), kernelNodeWork(given(launch))); });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
    return apiCall(__func__, [&] { replace(copyIn(executableOf(executable), node), kernelNodeWork(given(launch))); });
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   std::size_t count, const cudaMemcpy3DParms* copy) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(copyWork(copyOf(given(copy))), after, count); });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
    return apiCall(__func__, [&] { replace(nodeOf(node), copyWork(copyOf(given(copy)))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
    return apiCall(__func__, [&] { replace(copyIn(executableOf(executable), node), copyWork(copyOf(given(copy)))); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                   std::size_t count, const cudaMemsetParams* fill) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(fillWork(given(fill)), after, count); });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
    return apiCall(__func__, [&] { replace(nodeOf(node), fillWork(given(fill))); });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
    return apiCall(__func__, [&] { replace(copyIn(executableOf(executable), node), fillWork(given(fill))); });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                 std::size_t count, const cudaHostNodeParams* call) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(hostNodeWork(given(call)), after, count); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
    return apiCall(__func__, [&] { replace(nodeOf(node), hostNodeWork(given(call))); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
    return apiCall(__func__, [&] { replace(copyIn(executableOf(executable), node), hostNodeWork(given(call))); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     std::size_t count, void* target, const void* source, std::size_t bytes,
                                     cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        given(node) = graphOf(graph).add(copyWork(linearCopy(target, source, bytes, kind)), after, count);
    });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* target, const void* source, std::size_t bytes,
                                           cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { replace(nodeOf(node), copyWork(linearCopy(target, source, bytes, kind))); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node, void* target,
                                               const void* source, std::size_t bytes, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        replace(copyIn(executableOf(executable), node), copyWork(linearCopy(target, source, bytes, kind)));
    });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                       std::size_t count, cudaGraph_t child) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(childGraphWork(graphOf(child)), after, count); });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                        std::size_t count, cudaEvent_t event) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(recordWork(event), after, count); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                      std::size_t count, cudaEvent_t event) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(waitWork(event), after, count); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                     std::size_t count, cudaMemAllocNodeParams* memory) {
    return apiCall(__func__, [&] {
        given(node) = graphOf(graph).add(allocationWork(given(memory).bytesize, memory->dptr), after, count);
    });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                    std::size_t count, void* pointer) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(freeingWork(pointer), after, count); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                             KP_EDGE_DATA(const cudaGraphEdgeData*) std::size_t count,
                             cudaGraphNodeParams* parameters) {
    return apiCall(__func__, [&] { given(node) = graphOf(graph).add(workOf(given(parameters)), after, count); });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
    return apiCall(__func__, [&] {
        const KernelWork& launch = given(nodeOf(node).work.kernel.get());
        given(parameters) = {const_cast<void*>(launch.function), launch.grid, launch.block,
                             static_cast<unsigned>(launch.sharedBytes), const_cast<void**>(launch.arguments.data())};
    });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
    return apiCall(__func__, [&] { given(type) = nodeOf(node).work.type; });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
    return apiCall(__func__, [&] { given(node) = handleOfCopy(graphOf(clone), original); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned isEnabled) {
    return apiCall(__func__, [&] { copyIn(executableOf(executable), node).isEnabled = isEnabled != 0; });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph, unsigned first,
                                             unsigned flags) {
    return apiCall(__func__, [&] {
        auto* const value = static_cast<unsigned*>(allocate(MemoryKind::Device, sizeof first, "a graph's condition"));
        given(handle) = addressOf(value);
        if ((flags & cudaGraphCondAssignDefault) != 0)
            graphOf(graph).conditions.push_back({value, first});
    });
}

} // extern "C"

} // namespace kp::runtime
