#pragma once

#include "core/ptx/module.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

namespace kp::sim {

/// What becomes of each register of a function. Registers are told apart by name alone, and the order of
/// instructions is ignored; both can only make a value seem to reach more.
class ValueFlow {
public:
    using Name = std::string_view;

    /// A register plus a constant.
    struct Place {
        Name base;
        std::int64_t offset = 0;
    };

    explicit ValueFlow(std::span<const ptx::Instruction* const> code);

    bool isUsed(Name name) const { return m_used.contains(name); }
    bool isOnlyCopied(Name name) { return !m_calculations.reachesUse(name); }
    /// Whether it can decide a branch, here or in a function that it is passed to.
    bool isTested(Name name) { return m_tests.reachesUse(name); }
    /// Whether it becomes the value that a compare-and-swap expects.
    bool seedsSwap(Name name) { return m_swaps.reachesUse(name); }
    /// Whether it was loaded from `address` just to be stored there again with some bits replaced.
    bool onlyFramesBitField(Name name, const ptx::Operand& address);
    bool isConstant(const ptx::Operand& value) const;

    /// Through one `add` of a constant, by which an unoptimised copy reaches each member.
    Place placeOf(const ptx::Operand& address) const;

private:
    /// Follows values backwards, from some of their uses through the instructions that pass them on.
    class Ancestry {
    public:
        void addUses(std::span<const Name> names) { m_open.insert(m_open.end(), names.begin(), names.end()); }
        void addStep(std::span<const Name> results, std::span<const Name> sources);
        /// Call it once all uses and steps are in.
        bool reachesUse(Name name);

    private:
        std::unordered_set<Name> m_reaching;
        std::unordered_map<Name, std::vector<Name>> m_sources;
        std::vector<Name> m_open;
    };

    void note(const ptx::Instruction& text, std::span<const Name> first, std::span<const Name> rest);
    void noteSwaps(const ptx::Instruction& text, std::span<const Name> first, std::span<const Name> rest);

    std::unordered_set<Name> m_used;
    std::unordered_set<Name> m_masked;
    std::unordered_set<Name> m_varying; ///< Those that something other than a move of a literal sets.
    std::set<std::pair<Name, std::uint64_t>> m_storedTo;
    std::unordered_map<Name, Place> m_sums;
    Ancestry m_calculations;
    Ancestry m_tests;
    Ancestry m_swaps;
    std::vector<Name> m_arguments; ///< Of the call that is being prepared; empty for a literal.
    std::vector<Name> m_lastArguments;
};

} // namespace kp::sim
