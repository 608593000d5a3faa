#pragma once

#include "resources/runtime/stand_in/streams.h"

#include <set>

namespace kp::runtime {

using NodeSet = std::set<cudaGraphNode_t>;

struct Node {
    Work work;
    NodeSet dependencies;
    cudaGraphNode_t original = nullptr; ///< In a clone or an executable graph: the node that it was made from.
    bool isEnabled = true;
};

struct Condition {
    unsigned* value; ///< In device memory. Its address is the handle, through which a kernel sets it.
    unsigned first;
};

struct Graph {
    std::vector<cudaGraphNode_t> order; ///< As they were added.
    std::map<cudaGraphNode_t, Node> nodes;
    std::vector<Condition> conditions; ///< Those that each launch sets anew.
    unsigned long long flags = 0;      ///< Of an executable graph.

    cudaGraphNode_t add(Work work, const cudaGraphNode_t* dependencies, std::size_t count);
    /// With nodes and child graphs of its own.
    std::shared_ptr<Graph> clone() const;
    void run(Stream& stream) const;
};

struct Graphs {
    Handles<cudaGraph_t, Graph> editable;
    Handles<cudaGraphExec_t, Graph> executable;
    std::uint64_t lastNode = 0x1800'0000'0000;
};

Graph& graphOf(cudaGraph_t handle);
Graph& executableOf(cudaGraphExec_t handle);
/// The editable graph that has it.
Graph& graphWith(cudaGraphNode_t node);
Work childGraphWork(const Graph& graph);

/// For the calls that give a count without an array, and else fill the array.
void listNodes(const std::vector<cudaGraphNode_t>& all, cudaGraphNode_t* nodes, std::size_t* count);

// CUDA 13 gave several calls one more parameter, for the kinds of edges. Every kind lets work start sooner at most.
#if CUDART_VERSION >= 13000
#define KP_EDGE_DATA(Type) Type /*edges*/,
#else
#define KP_EDGE_DATA(Type)
#endif

} // namespace kp::runtime
