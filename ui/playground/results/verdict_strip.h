#pragma once

#include "core/data/comparison.h"
#include "core/run/run.h"
#include "ui/kit/widgets/surface.h"

namespace kp::ui {

class IconView;
class Label;
class Link;
class Session;

/// Under the results: whether the last run was right, and whether it was faster. Hidden while neither is known.
class VerdictStrip : public Surface {
    Q_OBJECT

public:
    explicit VerdictStrip(const Session& session);

Q_SIGNALS:
    void mismatchChosen(const kp::BufferCheck& check);

    void causeWanted(const kp::BufferCheck& check);

private:
    void refresh();
    void showRightness();
    void showSpeed();
    void showSpeedup(const BaselineComparison& comparison);
    void showSpeedup(const PredictedSpeedup& speedup, const PredictedRun& predicted);

    const Session& m_session;
    IconView* m_icon;
    Label* m_verdict;
    Link* m_where;

    Link* m_why;
    Label* m_speedup;
    Label* m_baseline;
    std::optional<BufferCheck> m_mismatch;
};

} // namespace kp::ui
