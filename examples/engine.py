#!/usr/bin/env python3
"""A small Connect Four engine that speaks UGI, to start your own from. It needs only Python.

plylab match connect4 "ugi:cmd=python3 examples/engine.py,depth=3,opt.Centre=2" alphabeta:depth=2 --games 20
"""

import math
import sys
import time

COLUMNS, ROWS = 7, 6
WIN = 1_000_000
MIDDLE_FIRST = (3, 2, 4, 1, 5, 0, 6)


class Board:
    """Each column is a stack of stones: 0 for the first player's, and 1 for the second's."""

    def __init__(self) -> None:
        self.columns: list[list[int]] = [[] for _ in range(COLUMNS)]
        self.history: list[int] = []

    def mover(self) -> int:
        return len(self.history) % 2

    def moves(self) -> list[int]:
        return [column for column in MIDDLE_FIRST if len(self.columns[column]) < ROWS]

    def play(self, column: int) -> None:
        self.columns[column].append(self.mover())
        self.history.append(column)

    def undo(self) -> None:
        self.columns[self.history.pop()].pop()

    def is_won(self) -> bool:
        """Whether the last move made four in a row."""
        if not self.history:
            return False
        column, stone = self.history[-1], 1 - self.mover()

        def run(right: int, up: int) -> int:
            x, y, length = column + right, len(self.columns[column]) - 1 + up, 0
            while 0 <= x < COLUMNS and 0 <= y < len(self.columns[x]) and self.columns[x][y] == stone:
                x, y, length = x + right, y + up, length + 1
            return length

        return any(run(right, up) + run(-right, -up) >= 3 for right, up in ((1, 0), (0, 1), (1, 1), (1, -1)))

    def result(self) -> str:
        if self.is_won():
            return "p1win" if self.mover() == 1 else "p2win"
        return "none" if self.moves() else "draw"


class OutOfBudgetError(Exception):
    pass


class Search:
    """Alpha-beta that deepens until it reaches a limit of `go`."""

    def __init__(self, board: Board, centre: int, limits: dict[str, str]) -> None:
        self.board, self.centre, self.nodes = board, centre, 0
        self.deepest = int(limits.get("depth", COLUMNS * ROWS))
        self.most_nodes = float(limits.get("nodes", math.inf))
        self.deadline = time.monotonic() + float(limits.get("movetime", math.inf if limits else 1000)) / 1000

    def evaluate(self) -> int:
        """For the side to move. Put your own ideas here."""
        middle = self.board.columns[COLUMNS // 2]
        return self.centre * (2 * middle.count(self.board.mover()) - len(middle))

    def value(self, move: int, depth: int, low: int, high: int) -> int:
        """What `move` is worth to the side that plays it, as far as that lies between `low` and `high`."""
        self.nodes += 1
        if self.nodes > self.most_nodes or time.monotonic() > self.deadline:
            raise OutOfBudgetError
        self.board.play(move)
        try:
            if self.board.is_won():
                return WIN + depth
            if not self.board.moves():
                return 0
            if depth == 1:
                return -self.evaluate()
            for reply in self.board.moves():
                high = min(high, -self.value(reply, depth - 1, -high, -low))
                if high <= low:
                    break
            return high
        finally:
            self.board.undo()

    def best_move(self) -> int:
        moves = self.board.moves()
        best = moves[0]
        try:
            for depth in range(1, min(self.deepest, COLUMNS * ROWS - len(self.board.history)) + 1):
                values = {move: self.value(move, depth, -2 * WIN, 2 * WIN) for move in moves}
                best = max(moves, key=values.__getitem__)
                say(f"info depth {depth} score cp {values[best]} nodes {self.nodes} pv {best + 1}")
        except OutOfBudgetError:
            say(f"info nodes {self.nodes}")
        return best


def say(line: str) -> None:
    # Without the flush, the line would wait in a buffer while plylab waits for it.
    print(line, flush=True)


def main() -> None:
    board, centre = Board(), 1
    for line in sys.stdin:
        match line.split():
            case ["ugi"]:
                say("id name Example")
                say("option name Centre type spin default 1 min -10 max 10")
                say("ugiok")
            case ["isready"]:
                say("readyok")
            case ["setoption", "name", "Centre", "value", value]:
                centre = int(value)
            case ["position", "startpos", *rest]:
                board = Board()
                for move in rest[1:]:
                    board.play(int(move) - 1)
            case ["go", *words]:
                limits = dict(zip(words[::2], words[1::2], strict=False))
                say(f"bestmove {Search(board, centre, limits).best_move() + 1}")
            case ["query", "p1turn"]:
                say(f"response {str(board.mover() == 0).lower()}")
            case ["query", "gameover"]:
                say(f"response {str(board.result() != 'none').lower()}")
            case ["query", "result"]:
                say(f"response {board.result()}")
            case ["quit"]:
                break


if __name__ == "__main__":
    main()
