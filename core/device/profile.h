#pragma once

#include "core/base/members.h"
#include "core/device/warp_access.h"

namespace kp {

/// The sum over a number of warps' accesses.
struct Traffic {
    std::uint64_t requests = 0;
    std::uint64_t actual = 0; ///< Sectors or wavefronts.
    std::uint64_t ideal = 0;

    Traffic& operator+=(const Traffic& other) {
        requests += other.requests;
        actual += other.actual;
        ideal += other.ideal;
        return *this;
    }
    bool operator==(const Traffic&) const = default;
};
KP_MEMBERS(Traffic, requests, actual, ideal)

struct Counts {
    std::uint64_t instructions = 0; ///< One for each warp that reached an instruction.
    std::uint64_t activeLanes = 0;  ///< Summed over those; a lane that a predicate switches off is not active.
    Traffic globalLoads;
    Traffic globalStores;
    Traffic globalAtomics;
    Traffic sharedLoads;
    Traffic sharedStores;
    Traffic sharedAtomics;

    const Traffic& traffic(MemorySpace space, AccessKind kind) const;
    Traffic& traffic(MemorySpace space, AccessKind kind);
    /// Loads, stores and atomics together.
    Traffic traffic(MemorySpace space) const;
    Counts& operator+=(const Counts& other);
    bool operator==(const Counts&) const = default;
};
KP_MEMBERS(Counts, instructions, activeLanes, globalLoads, globalStores, globalAtomics, sharedLoads, sharedStores,
           sharedAtomics)

/// Library code counts towards the user's line that it was called from.
struct LineProfile {
    std::string file; ///< Empty, with line 0, for code that the compiler gave no line.
    int line = 0;
    Counts counts;
    /// For each array and kind of access on the line, the one that wasted most; the worst of them first.
    std::vector<WarpAccess> examples;
};
KP_MEMBERS(LineProfile, file, line, counts, examples)

/// What a profile counts, the most exact first.
enum class CountedCode {
    Sass,
    ScaledSass, ///< That of some of the blocks that ran, which stand for the rest.
    Ptx,        ///< ptxas may merge or drop some of that.
};

constexpr auto enumNames(CountedCode /*tag*/) {
    using enum CountedCode;
    return EnumNames<CountedCode, 3>{{{Sass, "sass"}, {ScaledSass, "scaled-sass"}, {Ptx, "ptx"}}};
}

/// A sentence that says what the counts are.
std::string_view describe(CountedCode code);

/// Of the blocks that ran: the counts of a sample are not scaled up to the grid.
struct Profile {
    std::vector<LineProfile> lines; ///< By file and line.
    CountedCode code = CountedCode::Ptx;

    Counts total() const;
    /// Adds the counts of another launch. A line keeps the examples that it has.
    void add(const Profile& other);
};
KP_MEMBERS(Profile, lines, code)

} // namespace kp
