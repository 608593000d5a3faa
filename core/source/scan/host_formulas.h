#pragma once

#include "core/source/scan/host_types.h"
#include "core/source/scan/host_values.h"
#include "core/types/kernel.h"

#include <map>

namespace kp::scan {

/// Rewrites arithmetic in host code as launch expressions. Variables give way to their values, except those that
/// have been given a name: a size that is also an argument stays a name, so that the formula follows it.
class HostFormulas {
public:
    explicit HostFormulas(const HostScope& scope)
        : m_scope(scope), m_code(scope.code()), m_types(scope), m_values(scope) {}

    struct Named {
        std::string name;
        Operand operand;
    };

    /// Gives each name to its operand, and to what that is a copy of, unless an earlier call has named those.
    /// What two of them are copies of goes to the nearer one, or to neither if they must stay apart.
    void addNames(std::vector<Named> names, bool mustStayApart = false);

    /// The value as the type holds it. The formula does not use the name `own`.
    SiteFormula formulaOf(const Operand& operand, const std::optional<ArithmeticType>& type, std::string_view own = {});

    std::optional<ArithmeticType> arithmeticType(const Expression& type) const;

private:
    using Text = std::optional<std::string>;

    Text textOf(Operand operand, int depth);
    Text textOfName(const Definition& definition, bool isSide, int depth);
    Text textOfChoice(Range range, Index question, const FramePointer& frame, int depth);
    Text termAt(Index& at, Range range, const FramePointer& frame, int depth);
    Text resultOf(const Call& call, const FramePointer& frame, int depth);
    Text sizeOf(const Expression& type) const;

    const HostScope& m_scope;
    const Code& m_code;
    HostTypes m_types;
    HostValues m_values;
    std::map<std::string, std::string> m_names; ///< By identity.
    std::string_view m_own;
    bool m_isCertain = true; ///< Of the formula in hand.
};

} // namespace kp::scan
