#pragma once

#include "core/source/scan/declarations.h"
#include "core/source/scan/declarator.h"

#include <memory>

namespace kp::scan {

/// A use of a function's name: a call, a launch, or `kernel<float>` alone.
struct Call {
    Index nameAt = 0;
    std::optional<std::vector<Range>> templateArguments;
    std::vector<Range> configuration; ///< Between <<< and >>>; empty unless it is a launch.
    std::optional<std::vector<Range>> arguments;

    static Call readAt(const Code& code, Index nameAt);
};

/// A function, or any other declaration, as one chain of calls reaches it.
struct Frame {
    const Declaration* declaration = nullptr;
    std::optional<Call> call;            ///< Or a use of its class template. Nothing where none is known.
    std::shared_ptr<const Frame> caller; ///< Where that call stands.
};

using FramePointer = std::shared_ptr<const Frame>;

struct Expression {
    Range range;
    FramePointer frame;
};

struct Variable {
    Declarator declarator;
    FramePointer frame;
    Range reach; ///< Where it can be changed.
    bool isLocal = false;
    bool isParameter = false;
    std::optional<Expression> passed; ///< The argument for a parameter, or else its default.
};

/// Finds what the names in host code stand for. All work is paid from an allowance that grows with the code, so that
/// the time is linear; once that is spent, nothing more is found.
class HostScope {
public:
    HostScope(const Code& code, const Declarations& declarations);

    const Code& code() const { return m_code; }
    const Declarations& declarations() const { return m_declarations; }

    /// The innermost bracket round a lexeme, or else the lexeme itself.
    Index enclosing(Index at) const { return m_enclosing[at]; }

    /// Returns false when the allowance is spent.
    bool spend(std::size_t steps = 1) const;

    std::span<const Index> occurrences(std::string_view name, Range within) const;
    /// Where the function's name is used, leaving out its declarations but not its explicit instantiations.
    std::vector<Call> callsOf(const Declaration& function) const;
    /// One for each chain of calls that reaches the place, within limits; at least one.
    std::vector<FramePointer> framesAt(Index at, int depth = 0) const;

    /// The variable, constant or alias that the name at `at` stands for.
    std::optional<Variable> variableAt(Index at, const FramePointer& frame) const;
    /// Whether the name at `at` declares, or stands for, a parameter or a local of the function.
    bool isLocal(Index at, const Declaration& function) const;
    /// Where the variable is assigned to, stepped, bound to a reference, or handed to what might write to it.
    std::vector<Index> changesOf(const Variable& variable) const;

private:
    bool isOfAnother(Index at, const Declaration& user, const Declaration& function) const;
    std::vector<Call> usesOfClass(const Declaration& function) const;
    std::optional<Declarator> declaratorAt(Index at, Range body) const;
    std::optional<Variable> localAt(Index at, const FramePointer& frame) const;
    std::optional<Variable> parameterAt(Index at, const FramePointer& frame) const;
    std::optional<Variable> globalAt(Index at, const FramePointer& frame) const;
    bool isChangedAt(Index at) const;
    bool mayChangeArgument(Index at) const;

    const Code& m_code;
    const Declarations& m_declarations;
    std::unordered_map<std::string_view, std::vector<Index>> m_occurrences;
    std::vector<Index> m_enclosing;
    mutable std::size_t m_allowance;
};

} // namespace kp::scan
