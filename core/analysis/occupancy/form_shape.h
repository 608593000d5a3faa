#pragma once

#include "core/analysis/occupancy/target_table.h"

namespace kp {

/// The launch form's block, as it is typed. Half-way through an expression, the last good one stays.
class FormShape {
public:
    void follow(const Project& project, const Build& build, const Kernel& kernel);

    const std::optional<BlockShape>& shape() const { return m_shape; }
    /// Why shape() is absent, or is not what the form holds now.
    const std::string& problem() const { return m_problem; }
    /// "16 × 16 threads, 4 KiB dynamic shared".
    std::string text() const;

private:
    std::string m_subject;
    std::optional<BlockShape> m_shape;
    std::string m_problem;
};

} // namespace kp
