// What the programs of seeded cases share. Each case prints a digest of its result, and with the argument "all" every
// byte, to find where the simulator and a GPU part.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using Bytes = std::vector<u8>;

inline bool printsAll = false;

struct Random {
    u64 state;

    u32 next() {
        state = state * 6364136223846793005 + 1442695040888963407;
        const u32 high = state >> 32;
        return (high ^ high >> 15) * 0x2c1b3c6d ^ high >> 13;
    }
    u32 below(u32 end) { return next() % end; }
    int between(int low, int high) { return low + int(below(high - low + 1)); }
};

/// A kind of number. An integer has no exponent bits.
struct Number {
    int bits;
    int exponentBits;
};
constexpr Number f16{16, 5}, bf16{16, 8}, f32{32, 8}, f64{64, 11}, e4m3{8, 4}, e5m2{8, 5}, integer{32, 0};

enum Spread { Close, Wide, Tiny, AnyBits };

/// Close numbers cancel and round, wide ones lose bits when they are aligned, and tiny ones are often subnormal.
inline Bytes randomNumbers(Random& random, size_t bytes, Number number, Spread spread) {
    Bytes data(bytes);
    for (size_t at = 0; at < bytes; at += number.bits / 8) {
        u64 bits = random.next();
        bits = number.bits == 64 ? bits << 32 | random.next() : bits;
        if (number.exponentBits > 0 && spread != AnyBits) {
            const int shift = number.bits - 1 - number.exponentBits, bias = (1 << (number.exponentBits - 1)) - 1;
            const int reach = spread == Close ? 1 : (bias < 15 ? 6 : 7);
            const u64 exponent = spread == Tiny ? random.below(3) : bias + random.between(-reach, reach);
            bits = (bits & ~(((u64(1) << number.exponentBits) - 1) << shift)) | exponent << shift;
        }
        memcpy(&data[at], &bits, number.bits / 8);
    }
    return data;
}

/// Eight fields of four bits, each of which names two of four places in rising order, or with `ofPairs` one half.
inline Bytes randomSparsity(Random& random, size_t bytes, bool ofPairs) {
    const auto field = [&] { return ofPairs ? "\x4\xE"[random.below(2)] : "\x4\x8\xC\x9\xD\xE"[random.below(6)]; };
    Bytes data(bytes);
    for (u8& byte : data) {
        byte = field();
        byte |= field() << 4;
    }
    return data;
}

class DeviceBytes {
public:
    explicit DeviceBytes(const Bytes& contents) : m_size(contents.size()) {
        cudaMalloc(&m_data, m_size);
        cudaMemcpy(m_data, contents.data(), m_size, cudaMemcpyHostToDevice);
    }
    DeviceBytes(const DeviceBytes&) = delete;
    ~DeviceBytes() { cudaFree(m_data); }

    template <typename T = u32>
    T* get() const { return static_cast<T*>(m_data); }

    void print(const std::string& label) const {
        Bytes data(m_size);
        if (const cudaError_t error = cudaMemcpy(data.data(), m_data, m_size, cudaMemcpyDeviceToHost)) {
            printf("%s: %s\n", label.c_str(), cudaGetErrorName(error));
            exit(1);
        }
        u32 digest = 0;
        for (const u8 byte : data)
            digest = (digest ^ digest >> 23 ^ byte) * 16777619 + 1;
        printf("%s: %08x%s", label.c_str(), digest, printsAll ? " " : "");
        for (size_t at = 0; printsAll && at < m_size; ++at)
            printf("%02x", data[at]);
        printf("\n");
    }

private:
    void* m_data = nullptr;
    size_t m_size;
};

template <typename... Values>
std::string format(const char* pattern, Values... values) {
    char text[300];
    snprintf(text, sizeof text, pattern, values...);
    return text;
}

__device__ inline u32 sharedAddress(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }

__device__ inline void startBarrier(u32 barrier, u32 arrivals) {
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

__device__ inline void expectBytes(u32 barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

/// Gives up after a while, so that a wrong count shows in the result and does not hang a GPU.
__device__ inline bool awaitPhase(u32 barrier, u32 parity) {
    u32 isDone = 0;
    for (const long long start = clock64(); !isDone && clock64() - start < 20000000;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                     : "=r"(isDone) : "r"(barrier), "r"(parity) : "memory");
    return isDone;
}

__device__ inline void fenceProxy() { asm volatile("fence.proxy.async;" ::: "memory"); }

__device__ inline void awaitStores() { asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory"); }

__device__ inline void copyWords(void* target, const void* source, u32 bytes) {
    for (u32 at = threadIdx.x; at < bytes / 16; at += blockDim.x)
        static_cast<uint4*>(target)[at] = static_cast<const uint4*>(source)[at];
}
