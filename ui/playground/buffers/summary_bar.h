#pragma once

#include "core/data/summary.h"
#include <QWidget>

namespace kp::ui {

class Label;
class Link;
enum class Tone;

/// The line under a buffer: what it is, its extremes and mean, its NaNs, and what is under the pointer.
class SummaryBar : public QWidget {
    Q_OBJECT

public:
    SummaryBar();

    void describe(const QString& description);
    /// Of the run, such as its frame's number. It is never cut short.
    void remark(const QString& text, Tone tone);
    void showSummary(const std::optional<ValueSummary>& summary);
    /// At the far end. An empty text takes the last away.
    void say(const QString& text, Tone tone);

Q_SIGNALS:
    void elementChosen(std::uint64_t element);

private:
    Label* m_remark;
    Label* m_description;
    Label* m_figures;
    Link* m_nans;
    Link* m_infinities;
    Label* m_message;
    ValueSummary m_summary;
};

} // namespace kp::ui
