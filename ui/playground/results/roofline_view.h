#pragma once

#include "core/run/roofline.h"
#include <QWidget>

namespace kp::ui {

class Label;
class PlotView;

/// A timed run under the GPU's ceilings.
class RooflineView : public QWidget {
    Q_OBJECT

public:
    RooflineView();

    void display(const Roofline& roofline);
    void showNote(const QString& note);

private:
    PlotView* m_plot;
    Label* m_caption;
};

} // namespace kp::ui
