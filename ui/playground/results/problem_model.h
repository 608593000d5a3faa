#pragma once

#include "ui/kit/problem.h"

#include <QAbstractListModel>

namespace kp::ui {

class ProblemModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    void setProblems(std::vector<Problem> problems);
    const Problem& at(const QModelIndex& index) const { return m_problems.at(static_cast<std::size_t>(index.row())); }

    int rowCount(const QModelIndex& parent = {}) const override;
    /// The display text is the whole problem in words, which is what Ctrl+C copies.
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::vector<Problem> m_problems;
};

} // namespace kp::ui
