#pragma once

#include "core/debug/debugger.h"
#include "ui/kit/task_queue.h"
#include "ui/model/session/buffer_source.h"
#include "ui/model/session/shown_run.h"
#include "ui/playground/buffers/shown_buffer.h"
#include <QWidget>

class QComboBox;
class QLineEdit;
class QPushButton;
class QStackedWidget;

namespace kp::ui {

class BufferPage;
class Placeholder;
class SummaryBar;

/// The buffers as the last launch left them. It fetches nothing while it is out of sight.
class BuffersPanel : public QWidget {
    Q_OBJECT

public:
    explicit BuffersPanel(BufferSource& source);

    void showRun(const std::optional<ShownRun>& run);
    /// The same buffers hold other values.
    void showFrame(const Frame& frame);
    void showPlaying(bool isPlaying);
    /// Turns to the worst element of a check, with the result beside what was expected.
    void showMismatch(const BufferCheck& check);
    bool showsGraphic() const;

Q_SIGNALS:
    void playToggled();
    void viewChanged();

    void causeWanted(const kp::debug::Debugger::Element& element);

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class View { Table, Plot, Histogram, HeatMap, Image };

    QWidget* makeContent();
    const BufferSpec& buffer() const;
    const BufferCheck* check() const;
    View view() const;
    BufferPage& page();
    void chooseBuffer();
    void chooseView(View view);
    void refresh();
    void summarize(const ShownBuffer& shown);
    void goToIndex();

    void pick(std::optional<debug::Debugger::Element> element);
    void save();

    BufferSource& m_source;
    std::optional<ShownRun> m_run;       ///< Only one that has buffers.
    std::map<std::string, View> m_views; ///< That the user chose, by buffer.
    bool m_isStale = false;
    bool m_isPlaying = false;
    QComboBox* m_chooser;
    QComboBox* m_view;
    QComboBox* m_layer;
    QComboBox* m_lane;

    QLineEdit* m_index;
    QPushButton* m_play;

    QPushButton* m_why;
    std::optional<debug::Debugger::Element> m_picked;
    QStackedWidget* m_stack;
    std::map<View, BufferPage*> m_pages; ///< Each is made when it is first wanted.
    SummaryBar* m_bar;
    Placeholder* m_placeholder;
    LatestRequest m_summaries;
};

} // namespace kp::ui
