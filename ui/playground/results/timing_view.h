#pragma once

#include "core/device/timing.h"
#include "core/setup/launch_setup.h"

#include <QWidget>

class QBoxLayout;
class QToolButton;

namespace kp::ui {

class ExpressionField;
class Label;
class Placeholder;
class PlotView;
class BarList;
enum class Tone;

/// A formula for the work of one launch, and what it comes to.
struct WorkFormula {
    std::string typed;
    std::string guess;
    std::optional<double> amount;
    std::string problem;
};

/// A timing, and the rates that follow from it. It knows nothing of where they come from.
class TimingView : public QWidget {
    Q_OBJECT

public:
    TimingView();

    void showTiming(const Timing& timing, const QString& subject);
    /// Keeps the last figures, greyed, until the next arrive.
    void showOutdated(const QString& subject);
    /// Gives the note that takes the place of the figures, for the caller to add to.
    Placeholder& showNothing(const QString& title, const QString& advice);
    /// Adopts the page, and shows it until the next figures or note.
    void showInstead(QWidget* page);
    /// `field` is BytesMoved or Flops.
    void showFormula(SetupField field, const WorkFormula& formula);
    /// One for each step of a chain, in the order of Timing::stepsUs. Before showTiming().
    void nameSteps(QStringList names) { m_stepNames = std::move(names); }
    PlotView& roofline() const { return *m_roofline; }
    bool showsRoofline() const;
    /// Adopts the view, which a toggle shows under the figures.
    void setCountersView(QWidget* view);
    bool showsCounters() const;

    bool hasFigures() const { return m_medianUs.has_value(); }

Q_SIGNALS:
    void formulaEdited(kp::SetupField field, const QString& text);
    void chartChanged();
    void countersToggled(bool areShown);

private:
    void showChosenChart();
    struct Rate {
        std::string unit;
        Label* number = nullptr;
        Label* unitLabel = nullptr;
        Label* note = nullptr;
        ExpressionField* formula = nullptr;
        std::optional<double> amount;
    };

    QLayout* makeRate(Rate& rate, SetupField field, const QString& name, const QString& formulaName);
    void showRates();
    void setFigureTone(Tone tone);

    Label* m_subject;
    Label* m_median;
    Label* m_unit;
    Label* m_spread;
    Label* m_range;
    Label* m_method;
    PlotView* m_histogram;
    PlotView* m_roofline;
    QToolButton* m_showsRoofline;
    QToolButton* m_showsCounters;
    QBoxLayout* m_column = nullptr;
    BarList* m_steps;
    bool m_hasSteps = false;
    QStringList m_stepNames;
    Placeholder* m_placeholder;
    Rate m_bandwidth{"B/s"};
    Rate m_arithmetic{"FLOP/s"};
    std::optional<double> m_medianUs;
};

} // namespace kp::ui
