#include "ui/playground/results/problem_model.h"

#include "ui/kit/qt_text.h"

namespace kp::ui {

void ProblemModel::setProblems(std::vector<Problem> problems) {
    beginResetModel();
    m_problems = std::move(problems);
    endResetModel();
}

int ProblemModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_problems.size());
}

QVariant ProblemModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || role != Qt::DisplayRole)
        return {};
    const Problem& problem = at(index);
    const QString severity = toQt(nameOf(problem.isSequel ? Severity::Note : problem.severity));
    const QString frequency = problem.frequency.isEmpty() ? QString() : " (" + problem.frequency + ')';
    QStringList parts{placeText(problem.place), problem.kind.isEmpty() ? severity : problem.kind,
                      problem.message + frequency};
    parts.removeAll(QString());
    return (parts.join(": ") + '\n' + problem.details).trimmed();
}

} // namespace kp::ui
