#pragma once

#include "ui/kit/problem.h"

#include <QListView>

namespace kp::ui {

class ProblemModel;

/// Diagnostics or findings. A click or Enter goes to the place of one.
class ProblemList : public QListView {
    Q_OBJECT

public:
    explicit ProblemList(const QString& name);

    void setProblems(std::vector<Problem> problems);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

private:
    ProblemModel* m_model;
};

} // namespace kp::ui
