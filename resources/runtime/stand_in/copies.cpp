// Copies and fills of linear memory.

#include "resources/runtime/stand_in/memory.h"
#include "resources/runtime/stand_in/timeline.h"

#include <algorithm>

namespace kp::runtime {
namespace {

bool isInProgram(MemoryKind kind) {
    return kind == MemoryKind::Pageable || kind == MemoryKind::Registered;
}

bool isEmpty(cudaExtent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

Range spanOf(const CopyEnd& end, cudaExtent extent) {
    return {addressOf(end.address),
            (extent.depth - 1) * end.slicePitch + (extent.height - 1) * end.pitch + extent.width};
}

CopyEnds checkCopy(const Copy& copy, CopyRole role) {
    require(copy.kind >= cudaMemcpyHostToHost && copy.kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
    const cudaExtent& extent = copy.extent;
    if (isEmpty(extent))
        return {MemoryKind::Device, MemoryKind::Device};
    require(extent.width <= std::min(copy.target.pitch, copy.source.pitch), cudaErrorInvalidPitchValue,
            "A row is wider than a pitch. Both are in bytes.");
    return ask(CheckCopy{spanOf(copy.target, extent), spanOf(copy.source, extent),
                         extent.width * extent.height * extent.depth, heapBytesAt(copy.target.address),
                         heapBytesAt(copy.source.address), copy.kind, role})
        .read<CopyEnds>();
}

/// Leaves out what lies past the end of the host's allocation. The server has reported that, and the program goes on.
void copyHostRow(const Copy& copy, std::uint64_t target, std::uint64_t source, std::size_t bytes) {
    for (const auto& [start, row] : {std::pair{copy.target.address, target}, std::pair{copy.source.address, source}}) {
        if (const std::size_t size = isSharedMemory(row) ? 0 : heapBytesAt(start); size > 0)
            bytes = std::min<std::uint64_t>(bytes, size - std::min<std::uint64_t>(size, row - addressOf(start)));
    }
    std::memmove(pointerTo(target), pointerTo(source), bytes);
}

/// The rows fit the staging memory.
void transferPiece(const Copy& copy, CopyEnds ends, Move rows) {
    const Rows staged{addressOf(stagingMemory()), rows.width};
    const auto copyHere = [&](Rows target, Rows source) {
        for (std::uint64_t row = 0; row < rows.height; ++row)
            copyHostRow(copy, target.address + row * target.pitch, source.address + row * source.pitch, rows.width);
    };
    if (isInProgram(ends.source))
        copyHere(staged, rows.source);
    else
        ask(Move{staged, rows.source, rows.width, rows.height});
    if (isInProgram(ends.target))
        copyHere(rows.target, staged);
    else
        ask(Move{rows.target, staged, rows.width, rows.height});
}

std::uint64_t bytesOf(const Copy& copy) {
    return copy.extent.width * copy.extent.height * copy.extent.depth;
}

void transferSlice(const Copy& copy, CopyEnds ends, Move all) {
    if (all.target.pitch == all.width && all.source.pitch == all.width)
        all = {all.target, all.source, all.width * all.height, 1};
    if (!isInProgram(ends.target) && !isInProgram(ends.source)) {
        ask(all);
        return;
    }
    const std::uint64_t rowsAtOnce = std::max<std::uint64_t>(stagingBytes / all.width, 1);
    for (std::uint64_t row = 0; row < all.height; row += rowsAtOnce) {
        for (std::uint64_t column = 0; column < all.width; column += stagingBytes) {
            const auto from = [&](Rows rows) { return Rows{rows.address + row * rows.pitch + column, rows.pitch}; };
            transferPiece(copy, ends,
                          {from(all.target), from(all.source), std::min(stagingBytes, all.width - column),
                           std::min(rowsAtOnce, all.height - row)});
        }
    }
}

Fill fillOf(const cudaMemsetParams& fill, CopyRole role) {
    require(fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4);
    const std::uint64_t width = fill.width * fill.elementSize;
    require(fill.height <= 1 || width <= fill.pitch);
    const std::uint32_t pattern = fill.elementSize == 1   ? (fill.value & 0xFFU) * 0x0101'0101U
                                  : fill.elementSize == 2 ? (fill.value & 0xFFFFU) * 0x0001'0001U
                                                          : fill.value;
    return {{addressOf(fill.dst), fill.height > 1 ? fill.pitch : width}, width, fill.height, pattern, role};
}

cudaMemsetParams byteFill(void* target, std::size_t pitch, int value, std::size_t width, std::size_t height) {
    return {target, pitch, static_cast<unsigned>(value), 1, width, height};
}

/// Without a stream. It is still queued, unless the host can see the target.
void fillByDefault(const cudaMemsetParams& fill) {
    enqueue(streamOf(nullptr), fillWork(fill));
    if (isSharedMemory(addressOf(fill.dst)))
        waitFor(streamOf(nullptr));
}

void fillVolume(cudaPitchedPtr target, int value, cudaExtent extent,
                const std::function<void(const cudaMemsetParams&)>& fill) {
    const bool isWhole = extent.height == target.ysize;
    for (std::size_t slice = 0; slice < (isWhole ? 1 : extent.depth); ++slice) {
        fill(byteFill(static_cast<char*>(target.ptr) + slice * target.pitch * target.ysize, target.pitch, value,
                      extent.width, extent.height * (isWhole ? extent.depth : 1)));
    }
}

Copy toSymbol(const void* symbol, const void* source, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
    char* const target = placeInSymbol(symbol, offset);
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    return linearCopy(target, source, bytes, kind);
}

Copy fromSymbol(void* target, const void* symbol, std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) {
    const char* const source = placeInSymbol(symbol, offset);
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    return linearCopy(target, source, bytes, kind);
}

} // namespace

void transfer(const Copy& copy, CopyEnds ends) {
    for (std::size_t slice = 0; slice < copy.extent.depth && !isEmpty(copy.extent); ++slice) {
        const auto rowsOf = [&](const CopyEnd& end) {
            return Rows{addressOf(end.address) + slice * end.slicePitch, end.pitch};
        };
        transferSlice(copy, ends, {rowsOf(copy.target), rowsOf(copy.source), copy.extent.width, copy.extent.height});
    }
}

CopyEnds copyNow(const Copy& copy, CopyRole role) {
    const CopyEnds ends = checkCopy(copy, role);
    transfer(copy, ends);
    return ends;
}

Work copyWork(const Copy& copy) {
    checkCopy(copy, CopyRole::Trial);
    return {cudaGraphNodeTypeMemcpy, [copy](const Work& /*work*/, Stream& stream) {
                const CopyEnds ends = copyNow(copy, CopyRole::Listed);
                timeCopy(bytesOf(copy), ends, true);
                if (isInProgram(ends.target) ||
                    (ends.source != MemoryKind::Device && ends.target == MemoryKind::Pinned)) {
                    releaseUpTo(stream.clock); // Such a copy has ended when its call returns.
                    flushPrinted();
                } else if (copy.extent.width > 0 && copy.extent.height == 1 && copy.extent.depth == 1) {
                    holdBack(spanOf(copy.target, copy.extent), Use::Written, stream);
                    holdBack(spanOf(copy.source, copy.extent), Use::Read, stream);
                }
            }};
}

Work fillWork(const cudaMemsetParams& fill) {
    ask(fillOf(fill, CopyRole::Trial));
    return {cudaGraphNodeTypeMemset, [fill](const Work& /*work*/, Stream& /*stream*/) {
                ask(fillOf(fill, CopyRole::Listed));
                timeFill(fill.width * fill.elementSize * fill.height);
            }};
}

void copyAndWait(const Copy& copy) {
    waitFor(streamOf(nullptr));
    tellOrder(streamOf(nullptr), 0);
    timeCopy(bytesOf(copy), copyNow(copy, CopyRole::Listed), false);
}

void copyOn(cudaStream_t stream, const Copy& copy) {
    enqueue(streamOf(stream), copyWork(copy));
}

extern "C" {

cudaError_t cudaMemcpy(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { copyAndWait(linearCopy(target, source, bytes, kind)); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return apiCall(__func__, [&] { copyOn(stream, linearCopy(target, source, bytes, kind)); });
}

cudaError_t cudaMemcpyPeer(void* target, int targetDevice, const void* source, int sourceDevice, std::size_t bytes) {
    return apiCall(__func__, [&] {
        requireDevice(targetDevice | sourceDevice);
        copyAndWait(linearCopy(target, source, bytes, cudaMemcpyDeviceToDevice));
    });
}

cudaError_t cudaMemcpyPeerAsync(void* target, int targetDevice, const void* source, int sourceDevice, std::size_t bytes,
                                cudaStream_t stream) {
    return apiCall(__func__, [&] {
        requireDevice(targetDevice | sourceDevice);
        copyOn(stream, linearCopy(target, source, bytes, cudaMemcpyDeviceToDevice));
    });
}

cudaError_t cudaMemcpy2D(void* target, std::size_t targetPitch, const void* source, std::size_t sourcePitch,
                         std::size_t width, std::size_t height, cudaMemcpyKind kind) {
    return apiCall(__func__, [&] {
        copyAndWait({{target, targetPitch}, {source, sourcePitch}, {width, height, 1}, kind});
    });
}

cudaError_t cudaMemcpy2DAsync(void* target, std::size_t targetPitch, const void* source, std::size_t sourcePitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return apiCall(__func__, [&] {
        copyOn(stream, {{target, targetPitch}, {source, sourcePitch}, {width, height, 1}, kind});
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) {
    return apiCall(__func__, [&] { copyAndWait(copyOf(given(parameters))); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
    return apiCall(__func__, [&] { copyOn(stream, copyOf(given(parameters))); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { copyAndWait(toSymbol(symbol, source, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, std::size_t bytes, std::size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return apiCall(__func__, [&] { copyOn(stream, toSymbol(symbol, source, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, std::size_t bytes, std::size_t offset,
                                 cudaMemcpyKind kind) {
    return apiCall(__func__, [&] { copyAndWait(fromSymbol(target, symbol, bytes, offset, kind)); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, std::size_t bytes, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return apiCall(__func__, [&] { copyOn(stream, fromSymbol(target, symbol, bytes, offset, kind)); });
}

cudaError_t cudaMemset(void* target, int value, std::size_t bytes) {
    return apiCall(__func__, [&] { fillByDefault(byteFill(target, bytes, value, bytes, 1)); });
}

cudaError_t cudaMemsetAsync(void* target, int value, std::size_t bytes, cudaStream_t stream) {
    return apiCall(__func__, [&] { enqueue(streamOf(stream), fillWork(byteFill(target, bytes, value, bytes, 1))); });
}

cudaError_t cudaMemset2D(void* target, std::size_t pitch, int value, std::size_t width, std::size_t height) {
    return apiCall(__func__, [&] { fillByDefault(byteFill(target, pitch, value, width, height)); });
}

cudaError_t cudaMemset2DAsync(void* target, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t stream) {
    return apiCall(__func__,
                   [&] { enqueue(streamOf(stream), fillWork(byteFill(target, pitch, value, width, height))); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent) {
    return apiCall(__func__, [&] { fillVolume(target, value, extent, fillByDefault); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent, cudaStream_t stream) {
    return apiCall(__func__, [&] {
        fillVolume(target, value, extent,
                   [&](const cudaMemsetParams& fill) { enqueue(streamOf(stream), fillWork(fill)); });
    });
}

} // extern "C"

} // namespace kp::runtime
