#pragma once

#include "ui/kit/widgets/surface.h"

namespace kp::ui {

class CacheLibrary;
class CacheModel;
class Label;
class SpaceChart;

/// The headline figures, and the charts of space that filter the model.
class SpaceOverview : public Surface {
    Q_OBJECT

public:
    SpaceOverview(const CacheLibrary& library, CacheModel& model);

Q_SIGNALS:
    void budgetClicked();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Figure {
        Label* number = nullptr;
        Label* note = nullptr;

        void show(const QString& figure, const QString& remark) const;
    };

    static QLayout* makeFigure(Figure& figure, const QString& name, QWidget* button = nullptr);
    void showFigures();
    void showCharts();

    const CacheLibrary& m_library;
    CacheModel& m_model;
    Figure m_total;
    Figure m_waste;
    Figure m_hitRate;
    Figure m_budget;
    SpaceChart* m_byTool;
    SpaceChart* m_byTarget;
    SpaceChart* m_byAge;
};

} // namespace kp::ui
