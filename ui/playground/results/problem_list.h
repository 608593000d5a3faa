#pragma once

#include "ui/kit/problem.h"

#include <QListView>

namespace kp::ui {

class ProblemModel;

/// Diagnostics or findings. A click or Enter goes to the place of one, and its link or Shift+Enter debugs it.
class ProblemList : public QListView {
    Q_OBJECT

public:
    explicit ProblemList(const QString& name);

    void setProblems(std::vector<Problem> problems);

    /// In the viewport; empty where the debugger has nowhere to go.
    QRect debugLinkOf(const QModelIndex& index) const;

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);
    void findingChosen(const kp::Finding& finding);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    ProblemModel* m_model;
};

} // namespace kp::ui
