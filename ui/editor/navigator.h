#pragma once

#include "core/source/directives.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/theme/theme.h"

class QHelpEvent;
class QMouseEvent;

namespace kp::ui {

class EditorPane;
class NameIndex;

/// Follows an #include to its file and a name to its definition, by key or by Ctrl+click, and explains the name
/// under a resting pointer.
class Navigator : public QObject {
    Q_OBJECT

public:
    Navigator(EditorPane& pane, NameIndex& index);

    void attach(SourceEditor& editor);
    /// From the current editor's cursor.
    void follow();

Q_SIGNALS:
    /// Why it went nowhere.
    void stayed(kp::ui::Tone tone, const QString& reason);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void followInclude(const HeaderName& include);
    void followName();
    bool takeClick(SourceEditor& editor, const QMouseEvent& click);
    void explain(SourceEditor& editor, const QHelpEvent& help) const;
    /// Empty where Ctrl+click would do nothing.
    TextRange linkAt(const SourceEditor& editor, const QPoint& point) const;

    EditorPane& m_pane;
    NameIndex& m_index;
};

} // namespace kp::ui
