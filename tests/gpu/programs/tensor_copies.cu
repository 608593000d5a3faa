// Tensor maps: the driver's rules, and loads, stores and reductions of seeded boxes. With a fault's name, that fault.
#include "seeded.cuh"

#include <cuda.h>
#include <cudaTypedefs.h>

constexpr u32 tileBytes = 16384;
constexpr Number numbers[] = {{8, 0}, {16, 0}, integer, integer, {64, 0}, {64, 0}, f16, f32, f64, bf16, f32, f32, f32};

struct Map {
    int type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank = 2, interleave = 0, swizzle = 0, promotion = 0, fill = 0;
    cuuint64_t sizes[6] = {64, 64, 4, 4, 4, 4}, strides[5] = {256, 1 << 14, 1 << 16, 1 << 18, 1 << 20};
    cuuint32_t box[6] = {8, 8, 1, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1};

    CUresult encode(CUtensorMap* map, void* data, PFN_cuTensorMapEncodeTiled_v12000 function = cuTensorMapEncodeTiled) const {
        return function(map, CUtensorMapDataType(type), rank, data, sizes, strides, box, steps, CUtensorMapInterleave(interleave),
                        CUtensorMapSwizzle(swizzle), CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
    }
};

enum Action { Load, Store, Add, Min, Max, Increment, Decrement, And, Or, Xor };

struct Copy {
    int action = Load, rank = 2;
    int corner[5] = {};
    u32 offset = 0; ///< In the tile.
    u32 bytes = 256;
};

#define OPERANDS ::"r"(at), "l"(map), "r"(barrier), "r"(c[0]), "r"(c[1]), "r"(c[2]), "r"(c[3]), "r"(c[4]) : "memory"
#define IN_RANK(head, middle, tail)                                                          \
    if (copy.rank == 1) asm volatile(head ".1d" middle "{%3}" tail OPERANDS);                \
    else if (copy.rank == 2) asm volatile(head ".2d" middle "{%3, %4}" tail OPERANDS);       \
    else if (copy.rank == 3) asm volatile(head ".3d" middle "{%3, %4, %5}" tail OPERANDS);   \
    else if (copy.rank == 4) asm volatile(head ".4d" middle "{%3, %4, %5, %6}" tail OPERANDS); \
    else asm volatile(head ".5d" middle "{%3, %4, %5, %6, %7}" tail OPERANDS)
#define REDUCE(name, operation) \
    if (copy.action == name) { IN_RANK("cp.reduce.async.bulk.tensor", ".global.shared::cta." operation ".tile.bulk_group [%1, ", "], [%0];"); }

__device__ void copyBox(const CUtensorMap* map, const Copy& copy, u8* contents) {
    __shared__ alignas(1024) u8 tile[tileBytes];
    __shared__ u64 state;
    const u32 at = sharedAddress(tile) + copy.offset, barrier = sharedAddress(&state);
    const int* c = copy.corner;
    copyWords(tile, contents, tileBytes);
    if (threadIdx.x == 0)
        startBarrier(barrier, 1);
    fenceProxy();
    __syncthreads();
    if (threadIdx.x == 0 && copy.action == Load) {
        asm volatile("prefetch.tensormap [%1];" OPERANDS);
        IN_RANK("cp.async.bulk.prefetch.tensor", ".L2.global [%1, ", "];");
        expectBytes(barrier, copy.bytes);
        IN_RANK("cp.async.bulk.tensor", ".shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], [%1, ", "], [%2];");
    } else if (threadIdx.x == 0) {
        if (copy.action == Store) { IN_RANK("cp.async.bulk.tensor", ".global.shared::cta.bulk_group [%1, ", "], [%0];"); }
        REDUCE(Add, "add") REDUCE(Min, "min") REDUCE(Max, "max") REDUCE(Increment, "inc") REDUCE(Decrement, "dec")
        REDUCE(And, "and") REDUCE(Or, "or") REDUCE(Xor, "xor")
        awaitStores();
    }
    if (copy.action == Load) {
        const bool isDone = awaitPhase(barrier, 0);
        copyWords(contents, tile, tileBytes);
        __syncthreads();
        if (threadIdx.x == 0)
            contents[tileBytes - 1] = isDone;
    }
}

__global__ void byParameter(const __grid_constant__ CUtensorMap map, Copy copy, u8* contents) { copyBox(&map, copy, contents); }

__global__ void byPointer(const CUtensorMap* map, Copy copy, u8* contents) { copyBox(map, copy, contents); }

__global__ void byLocalCopy(CUtensorMap map, Copy copy, u8* contents) { copyBox(&map, copy, contents); }

/// Makes a map of bfloat16 from nothing, as kernels with many tensors do.
__global__ void makeMap(CUtensorMap* map, void* data) {
    __shared__ alignas(128) u32 draft[32];
    const u32 at = sharedAddress(draft);
    draft[threadIdx.x] = 0;
    __syncwarp();
#define REPLACE(field, rest) "tensormap.replace.tile." field ".shared::cta.b1024." rest ";"
    if (threadIdx.x == 0)
        asm volatile(REPLACE("global_address", "b64 [%0], %1") REPLACE("rank", "b32 [%0], 1")
                     REPLACE("box_dim", "b32 [%0], 0, 32") REPLACE("box_dim", "b32 [%0], 1, 12")
                     REPLACE("global_dim", "b32 [%0], 0, 56") REPLACE("global_dim", "b32 [%0], 1, 20")
                     REPLACE("global_stride", "b64 [%0], 0, 144") REPLACE("element_stride", "b32 [%0], 0, 1")
                     REPLACE("element_stride", "b32 [%0], 1, 2") REPLACE("elemtype", "b32 [%0], 10")
                     REPLACE("interleave_layout", "b32 [%0], 0") REPLACE("swizzle_mode", "b32 [%0], 2")
                     REPLACE("fill_mode", "b32 [%0], 1") ::"r"(at), "l"(data) : "memory");
    __syncwarp();
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
                 "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map), "r"(at) : "memory");
}

void tryRules() {
    const DeviceBytes data(Bytes(1024));
    CUtensorMap map;
#define TRY(change) { Map m; int shift = 0; change; printf("%s: %d\n", #change, m.encode(&map, data.get<u8>() + shift)); }
    TRY(m.rank = 0) TRY(m.rank = 1) TRY(m.rank = 5) TRY(m.rank = 6) TRY(shift = 8) TRY(shift = 16)
    TRY(m.type = 12) TRY(m.type = 13; m.box[0] = 32) TRY(m.type = 16) TRY(m.promotion = 3) TRY(m.promotion = 4)
    TRY(m.sizes[0] = 0) TRY(m.sizes[1] = 1ull << 32) TRY(m.sizes[1] = (1ull << 32) + 1) TRY(m.sizes[2] = 0)
    TRY(m.strides[0] = 0) TRY(m.strides[0] = 16) TRY(m.strides[0] = 264) TRY(m.strides[0] = (1ull << 40) - 16)
    TRY(m.strides[0] = 1ull << 40) TRY(m.strides[1] = 3) TRY(m.box[0] = 0) TRY(m.box[0] = 2) TRY(m.box[0] = 6)
    TRY(m.box[0] = 256) TRY(m.box[0] = 260) TRY(m.box[1] = 0) TRY(m.box[1] = 256) TRY(m.box[1] = 257)
    TRY(m.box[0] = 256; m.box[1] = 227) TRY(m.box[0] = 256; m.box[1] = 228) TRY(m.box[0] = 256; m.box[1] = 229)
    TRY(m.box[0] = 256; m.box[1] = 256) TRY(m.box[0] = 256; m.box[1] = 256; m.steps[1] = 2)
    TRY(m.steps[0] = 0) TRY(m.steps[0] = 8) TRY(m.steps[0] = 9) TRY(m.steps[1] = 0) TRY(m.steps[1] = 8) TRY(m.steps[1] = 9)
    TRY(m.swizzle = 1) TRY(m.swizzle = 1; m.box[0] = 12) TRY(m.swizzle = 2; m.box[0] = 16) TRY(m.swizzle = 2; m.box[0] = 20)
    TRY(m.swizzle = 3; m.box[0] = 32) TRY(m.swizzle = 3; m.box[0] = 36) TRY(m.swizzle = 3; shift = 16) TRY(m.swizzle = 4)
    TRY(m.swizzle = 7) TRY(m.fill = 1) TRY(m.fill = 2) TRY(m.fill = 1; m.type = 2) TRY(m.fill = 1; m.type = 11)
    TRY(m.interleave = 1) TRY(m.interleave = 3; m.rank = 3)
    printf("no address: %d\n", Map().encode(&map, nullptr));
    void* entry = nullptr;
    cudaDriverEntryPointQueryResult found;
    const cudaError_t error = cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault, &found);
    printf("entry point: %d %d %d\n", error, found, Map().encode(&map, data.get(), PFN_cuTensorMapEncodeTiled_v12000(entry)));
    printf("misplaced address: %d\n", cuTensorMapReplaceAddress(&map, data.get<u8>() + 4));
}

/// Gives the tensor's bytes.
size_t choose(Random& random, Map& map, Copy& copy, bool stepsAlongRows) {
    const u32 size = numbers[map.type].bits / 8, perChunk = 16 / size;
    map.rank = copy.rank = random.between(1, 5);
    map.swizzle = random.below(4);
    map.fill = numbers[map.type].exponentBits > 0 ? random.below(2) : 0;
    const u32 chunks = map.swizzle == 0 ? random.between(1, 6) : 1 << map.swizzle;
    map.box[0] = perChunk * (random.below(3) == 0 ? random.between(1, chunks) : chunks);
    map.steps[0] = stepsAlongRows ? 2 + random.below(3) : 1;
    map.sizes[0] = random.between(1, 2 * map.box[0]);
    copy.corner[0] = perChunk * random.between(copy.action == Load ? -1 : 0, 1);
    copy.offset = 128 * (random.below(2) ? 0 : random.below(8));
    copy.bytes = map.box[0] * size;
    size_t bytes = (map.sizes[0] * size + 15) / 16 * 16;
    for (int axis = 1; axis < map.rank; ++axis) {
        map.strides[axis - 1] = bytes += 16 * random.below(2);
        map.box[axis] = random.between(1, map.rank == 2 ? 24 : (map.rank == 3 ? 8 : 3));
        map.steps[axis] = random.below(4) == 0 ? random.between(2, 3) : 1;
        map.sizes[axis] = random.between(map.box[axis] / 2 + 1, map.box[axis] + 2);
        copy.corner[axis] = random.between(copy.action == Load ? -1 : 0, 1);
        copy.bytes *= (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
        bytes *= map.sizes[axis];
    }
    return bytes + 16;
}

void tryCopy(u32 seed, int action, int type, bool stepsAlongRows = false) {
    Random random{seed};
    Map map{type};
    Copy copy{action};
    const size_t bytes = choose(random, map, copy, stepsAlongRows);
    const Spread spread = action <= Store ? AnyBits : Spread(seed % (numbers[type].bits == 64 ? 3 : 4)); // Which NaN a sum of doubles gives is open.
    const DeviceBytes tensor(randomNumbers(random, bytes, numbers[type], spread));
    const DeviceBytes tile(action == Load ? Bytes(tileBytes, 0xEE) : randomNumbers(random, tileBytes, numbers[type], spread));
    CUtensorMap encoded;
    map.encode(&encoded, tile.get());
    cuTensorMapReplaceAddress(&encoded, tensor.get());
    const DeviceBytes stored(Bytes((u8*)&encoded, (u8*)(&encoded + 1)));
    if (seed % 3 == 0)
        byPointer<<<1, 64>>>(stored.get<CUtensorMap>(), copy, tile.get<u8>());
    else
        byParameter<<<1, 64>>>(encoded, copy, tile.get<u8>());
    (action == Load ? tile : tensor).print(format("%u: action %d, type %d, rank %d, swizzle %d, box %u/%u of %d at %d", seed,
        action, type, map.rank, map.swizzle, map.box[0], map.steps[0], int(map.sizes[0]), copy.corner[0]));
}

void tryMadeMap() {
    Random random{1};
    const DeviceBytes tensor(randomNumbers(random, 144 * 20, bf16, Close)), tile{Bytes(tileBytes)}, map(Bytes(128));
    makeMap<<<1, 32>>>(map.get<CUtensorMap>(), tensor.get());
    byPointer<<<1, 64>>>(map.get<CUtensorMap>(), {Load, 2, {32, 11}, 0, 64 * 6}, tile.get<u8>());
    tile.print("made by a kernel");
}

void tryFault(const std::string& fault) {
    const DeviceBytes tensor{Bytes(1 << 16)}, tile{Bytes(tileBytes)};
    Map map;
    Copy copy;
    map.type = fault == "operation" ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : map.type;
    copy.action = fault == "negative" ? Store : (fault == "operation" ? Add : Load);
    copy.corner[0] = fault == "corner" ? 1 : 0;
    copy.corner[1] = fault == "negative" ? -1 : 0;
    copy.offset = fault == "target" ? 64 : 0;
    copy.rank = fault == "rank" ? 3 : 2;
    CUtensorMap encoded{};
    if (fault != "blank")
        map.encode(&encoded, tensor.get());
    (fault == "local" ? byLocalCopy : byParameter)<<<1, 64>>>(encoded, copy, tile.get<u8>());
    printf("%s: %s\n", fault.c_str(), cudaDeviceSynchronize() == cudaSuccess ? "runs" : "faults");
}

int main(int count, char** words) {
    printsAll = count > 1 && strcmp(words[1], "all") == 0;
    if (count > 1 && !printsAll) {
        tryFault(words[1]);
        return 0;
    }
    tryRules();
    u32 seed = 0;
    for (int turn = 0; turn < 13 * 12; ++turn)
        tryCopy(++seed, turn % 3 == 2 ? Store : Load, turn % 13);
    tryMadeMap();
    const std::vector<int> typesByAction[] = {{2, 3, 4, 6, 7, 9}, {2, 3, 4, 5, 6, 9}, {2, 3, 4, 5, 6, 9}, {2}, {2}, {2, 4}, {3}, {2, 4}};
    for (int action = Add; action <= Xor; ++action) {
        for (const int type : typesByAction[action - Add]) {
            for (int turn = 0; turn < (numbers[type].exponentBits > 0 ? 8 : 2); ++turn)
                tryCopy(++seed, action, type);
        }
    }
    for (int turn = 0; turn < 8; ++turn)
        tryCopy(++seed, Load, turn % 2 ? 2 : 1, true);
    for (int turn = 0; turn < 16; ++turn)
        tryCopy(++seed, Add, turn < 4 ? 8 : 9 + turn / 4);
}
