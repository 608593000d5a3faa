#pragma once

#include "core/analysis/inspect/inspection.h"

#include <QWidget>

class QBoxLayout;
class QPushButton;
class QScrollArea;

namespace kp::ui {

/// An inspection's kernels, facts and files.
class OverviewPanel : public QWidget {
    Q_OBJECT

public:
    OverviewPanel();

    /// `image` is one of the inspection's, or null where it has none.
    void display(std::shared_ptr<const Inspection> inspection, const BinaryImage* image);

private:
    void showMoreKernels(std::size_t count);
    void showFacts();
    void showFiles();

    std::shared_ptr<const Inspection> m_inspection;
    const BinaryImage* m_image = nullptr;
    std::size_t m_kernelsShown = 0;
    QWidget* m_kernelPart;
    QBoxLayout* m_kernels;
    QPushButton* m_more;
    QBoxLayout* m_facts;
    QScrollArea* m_scrolling;
};

} // namespace kp::ui
