// Graphs as wholes: their shape, and making, updating and launching executable ones.

#include "resources/runtime/stand_in/graphs.h"

#include "resources/runtime/stand_in/memory.h"

#include <algorithm>

namespace kp::runtime {
namespace {

/// Each after those that it depends on. Throws where they form a cycle.
std::vector<cudaGraphNode_t> sorted(const Graph& graph) {
    std::vector<cudaGraphNode_t> result;
    NodeSet placed;
    while (result.size() < graph.order.size()) {
        const std::size_t before = result.size();
        for (cudaGraphNode_t node : graph.order) {
            const NodeSet& needed = graph.nodes.at(node).dependencies;
            const auto isPlaced = [&](cudaGraphNode_t each) { return placed.count(each) > 0; };
            if (std::all_of(needed.begin(), needed.end(), isPlaced) && placed.insert(node).second)
                result.push_back(node);
        }
        require(result.size() > before, cudaErrorInvalidValue, "The graph's dependencies form a cycle.");
    }
    return result;
}

void setConditions(const Graph& graph) {
    for (const Condition& condition : graph.conditions)
        copyNow(linearCopy(condition.value, &condition.first, sizeof condition.first), CopyRole::Internal);
    for (const auto& [handle, node] : graph.nodes) {
        for (const std::shared_ptr<Graph>& body : node.work.bodies)
            setConditions(*body);
    }
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags) {
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0)
        refuse("a graph that kernels can launch");
    const std::shared_ptr<Graph> executable = graphOf(graph).clone();
    sorted(*executable);
    executable->flags = flags;
    return only<Graphs>().executable.add(executable);
}

cudaGraphExecUpdateResultInfo compare(const Graph& old, const Graph& next) {
    if (old.order.size() != next.order.size())
        return {cudaGraphExecUpdateErrorTopologyChanged};
    std::map<cudaGraphNode_t, cudaGraphNode_t> counterparts;
    for (std::size_t index = 0; index < old.order.size(); ++index)
        counterparts[old.order[index]] = next.order[index];
    for (const auto& [before, after] : counterparts) {
        NodeSet expected;
        for (cudaGraphNode_t dependency : old.nodes.at(before).dependencies)
            expected.insert(counterparts.at(dependency));
        if (expected != next.nodes.at(after).dependencies)
            return {cudaGraphExecUpdateErrorTopologyChanged, after};
        if (old.nodes.at(before).work.type != next.nodes.at(after).work.type)
            return {cudaGraphExecUpdateErrorNodeTypeChanged, after};
    }
    return {cudaGraphExecUpdateSuccess};
}

template <typename Predicate>
std::vector<cudaGraphNode_t> nodesWhere(const Graph& graph, const Predicate& isWanted) {
    std::vector<cudaGraphNode_t> nodes;
    for (cudaGraphNode_t node : graph.order) {
        if (isWanted(node, graph.nodes.at(node).dependencies))
            nodes.push_back(node);
    }
    return nodes;
}

NodeSet& dependenciesIn(Graph& graph, cudaGraphNode_t from, cudaGraphNode_t to) {
    require(graph.nodes.count(from) > 0 && graph.nodes.count(to) > 0 && from != to);
    return graph.nodes.at(to).dependencies;
}

} // namespace

cudaGraphNode_t Graph::add(Work work, const cudaGraphNode_t* dependencies, std::size_t count) {
    require(dependencies != nullptr || count == 0);
    Node node{std::move(work), {dependencies, dependencies + count}};
    for (cudaGraphNode_t dependency : node.dependencies)
        require(nodes.count(dependency) > 0, cudaErrorInvalidValue, "A dependency is no node of this graph.");
    auto* const handle = reinterpret_cast<cudaGraphNode_t>(pointerTo(only<Graphs>().lastNode += 16));
    nodes[handle] = std::move(node);
    order.push_back(handle);
    return handle;
}

std::shared_ptr<Graph> Graph::clone() const {
    auto copy = std::make_shared<Graph>();
    copy->conditions = conditions;
    std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
    for (cudaGraphNode_t handle : order) {
        Node& node = copy->nodes.at(copies[handle] = copy->add(nodes.at(handle).work, nullptr, 0));
        node.original = handle;
        for (std::shared_ptr<Graph>& body : node.work.bodies)
            body = body->clone();
    }
    for (const auto& [handle, node] : nodes) {
        for (cudaGraphNode_t dependency : node.dependencies)
            copy->nodes.at(copies.at(handle)).dependencies.insert(copies.at(dependency));
    }
    return copy;
}

void Graph::run(Stream& stream) const {
    for (cudaGraphNode_t handle : sorted(*this)) {
        if (const Node& node = nodes.at(handle); node.isEnabled)
            perform(node.work, stream);
    }
}

Graph& graphOf(cudaGraph_t handle) {
    return *only<Graphs>().editable.at(handle, cudaErrorInvalidValue);
}

Graph& executableOf(cudaGraphExec_t handle) {
    return *only<Graphs>().executable.at(handle, cudaErrorInvalidValue);
}

Graph& graphWith(cudaGraphNode_t node) {
    for (const auto& [handle, graph] : only<Graphs>().editable.all()) {
        if (graph->nodes.count(node) > 0)
            return *graph;
    }
    throw Failure{cudaErrorInvalidValue, "No graph has that node."};
}

Work childGraphWork(const Graph& graph) {
    return {cudaGraphNodeTypeGraph,
            [](const Work& work, Stream& stream) { work.bodies[0]->run(stream); },
            nullptr,
            {graph.clone()}};
}

void listNodes(const std::vector<cudaGraphNode_t>& all, cudaGraphNode_t* nodes, std::size_t* count) {
    const std::size_t room = nodes != nullptr ? given(count) : 0;
    for (std::size_t index = 0; index < room; ++index)
        nodes[index] = index < all.size() ? all[index] : nullptr;
    given(count) = nodes != nullptr ? std::min(room, all.size()) : all.size();
}

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
    return apiCall(__func__, [&] {
        require(flags == 0);
        given(graph) = only<Graphs>().editable.add(std::make_shared<Graph>());
    });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
    return apiCall(__func__, [&] { given(clone) = only<Graphs>().editable.add(graphOf(graph).clone()); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return apiCall(__func__, [&] { only<Graphs>().editable.remove(graph, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
    return apiCall(__func__, [&] { listNodes(graphOf(graph).order, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count) {
    const auto isRoot = [](cudaGraphNode_t /*node*/, const NodeSet& needed) { return needed.empty(); };
    return apiCall(__func__, [&] { listNodes(nodesWhere(graphOf(graph), isRoot), nodes, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              KP_EDGE_DATA(cudaGraphEdgeData*) std::size_t* count) {
    return apiCall(__func__, [&] {
        std::vector<cudaGraphNode_t> sources;
        std::vector<cudaGraphNode_t> targets;
        for (const auto& [handle, node] : graphOf(graph).nodes) {
            sources.insert(sources.end(), node.dependencies.begin(), node.dependencies.end());
            targets.resize(sources.size(), handle);
        }
        listNodes(sources, from, count);
        listNodes(targets, to, count);
    });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                         KP_EDGE_DATA(cudaGraphEdgeData*) std::size_t* count) {
    return apiCall(__func__, [&] {
        const NodeSet& needed = graphWith(node).nodes.at(node).dependencies;
        listNodes({needed.begin(), needed.end()}, nodes, count);
    });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                           KP_EDGE_DATA(cudaGraphEdgeData*) std::size_t* count) {
    const auto depends = [&](cudaGraphNode_t /*other*/, const NodeSet& needed) { return needed.count(node) > 0; };
    return apiCall(__func__, [&] { listNodes(nodesWhere(graphWith(node), depends), nodes, count); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     KP_EDGE_DATA(const cudaGraphEdgeData*) std::size_t count) {
    return apiCall(__func__, [&] {
        for (std::size_t index = 0; index < count; ++index)
            require(dependenciesIn(graphOf(graph), from[index], to[index]).insert(from[index]).second);
    });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        KP_EDGE_DATA(const cudaGraphEdgeData*) std::size_t count) {
    return apiCall(__func__, [&] {
        for (std::size_t index = 0; index < count; ++index)
            require(dependenciesIn(graphOf(graph), from[index], to[index]).erase(from[index]) > 0);
    });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    return apiCall(__func__, [&] {
        Graph& graph = graphWith(node);
        graph.nodes.erase(node);
        graph.order.erase(std::find(graph.order.begin(), graph.order.end(), node));
        for (auto& [handle, other] : graph.nodes)
            other.dependencies.erase(node);
    });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return apiCall(__func__, [&] { given(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return apiCall(__func__, [&] { given(executable) = instantiate(graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
    return apiCall(__func__, [&] {
        given(parameters).result_out = cudaGraphInstantiateError;
        given(executable) = instantiate(graph, parameters->flags);
        parameters->result_out = cudaGraphInstantiateSuccess;
        parameters->errNode_out = nullptr;
    });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
    return apiCall(__func__, [&] {
        Graph& old = executableOf(executable);
        given(result) = compare(old, graphOf(graph));
        require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
        const std::shared_ptr<Graph> next = graphOf(graph).clone();
        old.conditions = next->conditions;
        for (std::size_t index = 0; index < old.order.size(); ++index)
            old.nodes.at(old.order[index]).work = next->nodes.at(next->order[index]).work;
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return apiCall(__func__, [&] { only<Graphs>().executable.remove(executable, cudaErrorInvalidValue); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return apiCall(__func__, [&] {
        executableOf(executable);
        streamOf(stream);
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return apiCall(__func__, [&] {
        const Graph& graph = executableOf(executable);
        if (const std::shared_ptr<Capture> capture = streamOf(stream).capture)
            invalidate(*capture, cudaErrorStreamCaptureUnsupported, "A graph's launch cannot be captured.");
        freesOnLaunch = (graph.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
        enqueue(streamOf(stream), {cudaGraphNodeTypeGraph, [&graph](const Work& /*work*/, Stream& own) {
                                       setConditions(graph);
                                       graph.run(own);
                                   }});
    });
}

} // extern "C"

} // namespace kp::runtime
