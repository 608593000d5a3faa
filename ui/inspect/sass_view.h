#pragma once

#include "core/analysis/inspect/inspection.h"
#include "ui/kit/task_queue.h"

#include <QWidget>

namespace kp::ui {

class Placeholder;
class TextView;

/// Says why there is no SASS.
void explainMissingSass(Placeholder& placeholder, const Error& failure);

/// A CUBIN's machine code. nvdisasm runs only once the view is on screen.
class SassView : public QWidget {
    Q_OBJECT

public:
    SassView(const QString& name, Environment environment);

    /// Without a CUBIN it says so.
    void display(std::shared_ptr<const BinaryImage> image);
    TextView& text() const { return *m_text; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void disassemblePending();

    Environment m_environment;
    std::shared_ptr<const BinaryImage> m_pending;
    TextView* m_text;
    Placeholder* m_placeholder;
    TaskQueue m_queue;
    LatestRequest m_request;
};

} // namespace kp::ui
