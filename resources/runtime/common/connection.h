#pragma once

// The folders of resources/runtime are compiled on the user's machine, with the user's toolkit and as C++17, and are
// linked into the user's program. All state is made on first use and never destroyed: nvcc's registration comes before
// any constructor here, and a destructor of the user's may still call the runtime.

#include "core/program/runtime_calls.h"

#include <csignal>
#include <cstring>
#include <string>
#include <string_view>

namespace kp::runtime {

/// The present ones, unless an Attribution lives on this thread.
Callers currentCallers();

/// While it lives, what this thread asks is put down to other callers: those that queued the work.
class Attribution {
public:
    explicit Attribution(const Callers& callers);
    Attribution(const Attribution&) = delete;
    Attribution& operator=(const Attribution&) = delete;
    ~Attribution();

private:
    const Callers* m_former;
};

struct Answer {
    int error = 0;
    std::uint64_t value = 0;
    std::string payload;
    int descriptor = -1;

    template <typename T>
    T read(std::size_t offset = 0) const {
        T result;
        std::memcpy(&result, &payload.at(offset), sizeof result);
        return result;
    }
};

/// Ends the program where Kernelpad has gone, or has ended the run. Allocates nothing but the answer's payload.
Answer exchange(Call call, std::string_view arguments, std::string_view tail);

template <typename Arguments>
Answer tell(const Arguments& arguments, std::string_view tail = {}) {
    return exchange(Arguments::call, {reinterpret_cast<const char*>(&arguments), sizeof arguments}, tail);
}

inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline char* pointerTo(std::uint64_t address) {
    return reinterpret_cast<char*>(address); // NOLINT(performance-no-int-to-ptr)
}

/// `Arguments` has the members of CUPTI's cuTensorMapEncodeTiled_params.
template <typename Arguments>
EncodeTensorMap describeTensorMap(const Arguments& given) {
    EncodeTensorMap map{addressOf(given.globalAddress),
                        {},
                        {},
                        {},
                        {},
                        given.tensorDataType,
                        given.tensorRank,
                        given.interleave,
                        given.swizzle,
                        given.l2Promotion,
                        given.oobFill};
    const bool isWhole = given.globalDim != nullptr && given.boxDim != nullptr && given.elementStrides != nullptr &&
                         (given.globalStrides != nullptr || map.rank == 1);
    for (std::size_t axis = 0; isWhole && axis < map.rank && axis < map.sizes.size(); ++axis) {
        map.sizes[axis] = given.globalDim[axis];
        map.strides[axis] = axis > 0 ? given.globalStrides[axis - 1] : 0;
        map.box[axis] = given.boxDim[axis];
        map.steps[axis] = given.elementStrides[axis];
    }
    return map;
}

/// Each runtime defines it. True where the access was stopped on purpose, and may now be tried again.
bool resolveFault(std::uint64_t address, mcontext_t& machine);

} // namespace kp::runtime
