#include "core/analysis/occupancy/form_shape.h"

#include "core/base/text.h"
#include "core/base/units.h"

namespace kp {

void FormShape::follow(const Project& project, const Build& build, const Kernel& kernel) {
    const std::string subject = project.sourcePath.string() + '\n' + kernel.name;
    if (std::exchange(m_subject, subject) != subject)
        m_shape.reset();
    try {
        m_shape = blockShapeFor(project, build, kernel);
        m_problem.clear();
    } catch (const Error& mistake) {
        m_problem = mistake.what();
    }
}

std::string FormShape::text() const {
    if (!m_shape)
        return {};
    const Dim3& size = m_shape->threads;
    std::string words =
        size.volume() == size.x ? counted(size.x, "thread") : replaceAll(toString(size), ", ", " × ") + " threads";
    if (m_shape->dynamicSharedBytes > 0)
        words += fmt::format(", {} dynamic shared", formatBytes(m_shape->dynamicSharedBytes));
    return words;
}

} // namespace kp
