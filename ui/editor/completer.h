#pragma once

#include "core/source/language/lookup.h"

#include <QTimer>

class QKeyEvent;
class QLabel;

namespace kp::ui {

class EditorPane;
class FloatingPanel;
class NameIndex;
class RowList;
class SourceEditor;

/// Offers names at the cursor of a pane's current editor. A list that came unasked changes what no key does but
/// Tab, Escape and the ones that move in it; Enter takes a name only after the user has asked or moved.
class Completer : public QObject {
    Q_OBJECT

public:
    Completer(EditorPane& pane, const NameIndex& index);

    void attach(SourceEditor& editor);
    void openOnRequest();
    void close();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    SourceEditor* editor() const;
    void followTyping(int character);
    void open(bool isRequested);
    void followCursor();
    void filter();
    void place();
    bool takeKey(const QKeyEvent& key);
    void insert(const std::string& text);

    EditorPane& m_pane;
    const NameIndex& m_index;
    FloatingPanel* m_panel;
    RowList* m_list;
    QLabel* m_card;
    QTimer m_pause;
    long m_typedUntil = 0;

    std::optional<language::Lookup> m_lookup; ///< While a word is being completed, even if nothing matches it for now.
    std::vector<const language::Name*> m_candidates;
    long m_wordStart = 0;
    QString m_prefix;
    bool m_isRequested = false;
    bool m_hasMoved = false;
};

} // namespace kp::ui
