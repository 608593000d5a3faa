#pragma once

namespace kp::ui {

struct Actions;
class EditorPane;

/// Has the pane carry out the actions that edit, search and move about the text, for as long as it lives.
void connectEditorCommands(const Actions& actions, EditorPane& pane);

} // namespace kp::ui
