#include "show.cuh"

__global__ void add(int* x, int amount) {
    x[threadIdx.x] += amount;
}

__global__ void countDown(int* x, cudaGraphConditionalHandle handle) {
    cudaGraphSetConditional(handle, --x[0] > 0);
    x[1] += 5;
}

void CUDART_CB count(void* data) {
    ++*static_cast<int*>(data);
}

void describe(cudaGraph_t graph) {
    size_t nodes = 0, roots = 0, edges = 0;
    cudaGraphGetNodes(graph, nullptr, &nodes);
    cudaGraphGetRootNodes(graph, nullptr, &roots);
    cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
    printf("%zu nodes, %zu roots, %zu edges\n", nodes, roots, edges);
}

cudaGraph_t capture(cudaStream_t stream, int* x, int amount) {
    cudaStream_t other;
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaStreamCreate(&other);
    cudaEventCreate(&fork);
    cudaEventCreate(&join);
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    add<<<1, 4, 0, stream>>>(x, amount);
    cudaEventRecord(fork, stream);
    cudaStreamWaitEvent(other, fork);
    add<<<1, 1, 0, other>>>(x, 10);
    cudaMemsetAsync(x + 3, 0, 4, stream);
    cudaEventRecord(join, other);
    cudaStreamWaitEvent(stream, join);
    add<<<1, 4, 0, stream>>>(x, 100);
    SHOW(cudaStreamEndCapture(stream, &graph));
    return graph;
}

void captured(cudaStream_t stream) {
    int* x = onDevice<int>({1, 2, 3, 4});
    cudaGraph_t graph = capture(stream, x, 1), clone;
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo update;
    describe(graph);
    showValues("not run yet", x, 4);
    SHOW(cudaGraphClone(&clone, graph));
    SHOW(cudaGraphInstantiate(&exec, clone));
    SHOW(cudaGraphDestroy(clone));
    SHOW(cudaGraphLaunch(exec, stream));
    SHOW(cudaGraphLaunch(exec, stream));
    showValues("twice", x, 4);
    SHOW(cudaGraphExecUpdate(exec, capture(stream, x, 1000), &update));
    SHOW(cudaGraphLaunch(exec, stream));
    showValues("updated", x, 4);
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaGraphExecUpdate(exec, graph, &update));
    printf("result %d\n", update.result);
    SHOW(cudaGraphExecDestroy(exec));
}

void built(cudaStream_t stream) {
    int amount = 7, calls = 0, result[4] = {}, *x = onDevice<int>({1, 2, 3, 4});
    void* arguments[] = {&x, &amount};
    cudaGraph_t graph, outer;
    cudaGraphExec_t exec;
    cudaGraphNode_t fill, kernel, copy, host, child;
    cudaGraphNodeType type;
    cudaKernelNodeParams launch = {reinterpret_cast<void*>(add), dim3(1), dim3(4), 0, arguments, nullptr};
    const cudaMemsetParams pattern = {x, 0, 300, 4, 2, 1};
    const cudaHostNodeParams call = {count, &calls};
    SHOW(cudaGraphCreate(&graph, 0));
    SHOW(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
    SHOW(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
    SHOW(cudaGraphAddDependencies(graph, &fill, &kernel, nullptr, 1));
    SHOW(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, result, x, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaGraphAddHostNode(&host, graph, &copy, 1, &call));
    SHOW(cudaGraphNodeGetType(copy, &type));
    describe(graph);
    SHOW(cudaGraphInstantiate(&exec, graph));
    amount = 1000;
    SHOW(cudaGraphLaunch(exec, stream));
    SHOW(cudaStreamSynchronize(stream));
    showValues("built", result, 4);
    SHOW(cudaGraphExecKernelNodeSetParams(exec, kernel, &launch));
    SHOW(cudaGraphLaunch(exec, stream));
    SHOW(cudaGraphCreate(&outer, 0));
    SHOW(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, graph));
    SHOW(cudaGraphInstantiate(&exec, outer));
    SHOW(cudaGraphLaunch(exec, stream));
    SHOW(cudaStreamSynchronize(stream));
    showValues("nested", result, 4);
    printf("%d calls, type %d\n", calls, type);
    SHOW(cudaGraphAddDependencies(graph, &host, &fill, nullptr, 1));
    SHOW(cudaGraphInstantiate(&exec, graph));
}

void misused(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    int* x;
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaStreamIsCapturing(stream, &status));
    printf("status %d\n", status);
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaMalloc(&x, 4));
    SHOW(cudaStreamEndCapture(stream, &graph));
    SHOW(cudaGetLastError());
}

void allocating(cudaStream_t stream) {
    int *scratch, *x = onDevice<int>({0, 0});
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cudaMallocAsync(&scratch, 8, stream));
    cudaMemsetAsync(scratch, 0, 8, stream);
    add<<<1, 2, 0, stream>>>(scratch, 9);
    cudaMemcpyAsync(x, scratch, 8, cudaMemcpyDeviceToDevice, stream);
    SHOW(cudaFreeAsync(scratch, stream));
    SHOW(cudaStreamEndCapture(stream, &graph));
    describe(graph);
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphLaunch(exec, stream));
    SHOW(cudaGraphLaunch(exec, stream));
    showValues("through scratch", x, 2);
}

void looping(cudaStream_t stream) {
    int* x = onDevice<int>({3, 0});
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaGraphNode_t loop;
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    cudaGraphCreate(&graph, 0);
    SHOW(cudaGraphConditionalHandleCreate(&parameters.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    parameters.conditional.type = cudaGraphCondTypeWhile;
    parameters.conditional.size = 1;
    SHOW(cudaGraphAddNode(&loop, graph, nullptr, nullptr, 0, &parameters));
    SHOW(cudaStreamBeginCaptureToGraph(stream, parameters.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                       cudaStreamCaptureModeGlobal));
    countDown<<<1, 1, 0, stream>>>(x, parameters.conditional.handle);
    SHOW(cudaStreamEndCapture(stream, nullptr));
    SHOW(cudaGraphInstantiate(&exec, graph));
    SHOW(cudaGraphLaunch(exec, stream));
    showValues("looped", x, 2);
}

int main() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    captured(stream);
    built(stream);
    misused(stream);
    allocating(stream);
    looping(stream);
}
