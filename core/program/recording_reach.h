#pragma once

#include "core/program/recording_code.h"
#include "core/program/recording_memory.h"
#include "core/program/recording_types.h"

namespace kp {

/// What counts as a pointer.
enum class PointerSearch {
    ByType,
    /// Also a 64-bit word in a union, an integer or bytes that has the value of an address in an allocation.
    ByValue,
};

struct ReachedAllocation {
    const MemoryLayout* layout = nullptr;
    bool mayHideFloats = false; ///< It is taken for bytes, for want of one type that suits all of it.
    bool isWritable = false;    ///< A pointer to it is not const.
};

/// A variable of the kernel's that a project can set.
struct ReachedVariable {
    const DeviceVariable* variable = nullptr;
    bool isAsCompiled = false;
};

/// The memory that a launch can get at, from its arguments and its variables.
struct Reach {
    PointerSearch search = PointerSearch::ByType;
    std::map<std::size_t, ReachedAllocation> allocations;
    std::map<std::size_t, ReachedVariable> variables; ///< By allocation; not only those that are reached.
    std::map<std::string, MemoryPlace> pointers;      ///< Among the arguments, by path.
    std::map<std::string, TextureHandle> textures;    ///< Likewise.
    std::map<std::string, TensorMap> tensorMaps;      ///< Likewise. The tensor of each is among the pointers.
    bool hasHiddenState = false; ///< It uses a variable of which a project can only take the source's value.
};

/// A 64-bit word of an allocation that may be a pointer.
struct PointerWord {
    std::uint64_t offset = 0;
    DeviceAddress address = 0;
    const Type* type = nullptr; ///< Null unless it is declared as a pointer, a texture or a surface.
    std::optional<MemoryPlace> target;
};

/// Visits those that are not 0. One without a type has a target only in a search by value.
void forEachPointerWord(const LaunchMemory& memory, const MemoryLayout& layout, PointerSearch search, ByteView contents,
                        const std::function<void(const PointerWord&)>& visit);

/// All that is known of a launch before it runs.
struct PendingLaunch {
    const LaunchMoment& moment;
    const Kernel& kernel;
    const ReachedCode& code;
    LaunchMemory& memory;
    MemoryLayouts& layouts;

    /// Where a slot's value starts.
    const std::uint8_t* valueOf(const ArgumentSlot& slot) const {
        return moment.call.parameters.at(slot.parameter).data() + slot.offset;
    }
};

/// Reads all of it, so call it before the launch. Throws Error for what a project cannot hold.
Reach traceReach(const PendingLaunch& launch, PointerSearch search, const std::stop_token& stop);

} // namespace kp
