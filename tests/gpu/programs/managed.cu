// Checks itself, and exits with 0 where all is right.
#include <assert.h>

struct Node {
    Node* next;
    int value;
};

__managed__ int total = 5;

__global__ void walk(Node* node) {
    for (; node != nullptr; node = node->next)
        total += node->value *= 2;
}

int main() {
    Node* head = nullptr;
    for (int value = 1; value <= 3; ++value) {
        Node* node;
        assert(cudaMallocManaged(&node, sizeof(Node)) == cudaSuccess);
        *node = {head, value};
        head = node;
    }
    assert(total == 5);
    total = 100;
    assert(cudaMemPrefetchAsync(head, sizeof(Node), {cudaMemLocationTypeDevice, 0}, 0) == cudaSuccess);
    walk<<<1, 1>>>(head);
    assert(cudaDeviceSynchronize() == cudaSuccess);
    assert(total == 112 && head->next->value == 4);
    assert(cudaFree(head) == cudaSuccess);
}
