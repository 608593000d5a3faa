#pragma once

#include "ui/kit/problem.h"
#include "ui/kit/widgets/controls.h"

#include <QWidget>

namespace kp::ui {

class Label;
class Placeholder;
class ProblemList;
class Session;
struct ShownRun;

/// What the last run did wrong; or, where it did nothing wrong, what was looked for.
class FindingsPanel : public QWidget {
    Q_OBJECT

public:
    explicit FindingsPanel(Session& session);

Q_SIGNALS:
    void placeChosen(const kp::ui::SourcePlace& place);

    void findingChosen(const kp::Finding& finding);

private:
    void showRun();
    void showOnlyNotes(const ShownRun& run);
    void showNothingFound(const ShownRun& run);
    QString summarize(const ShownRun& run, std::span<const Finding> findings) const;
    std::vector<Choice> nextSteps(const ShownRun& run);
    Choice checkChoice();

    Session& m_session;
    Label* m_summary;
    QBoxLayout* m_buttons;
    ProblemList* m_list;
    Placeholder* m_placeholder;
};

} // namespace kp::ui
