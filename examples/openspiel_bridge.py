#!/usr/bin/env python3
"""OpenSpiel's C++ MCTS as a UGI engine, for connect4 or tictactoe. It needs `pip install open-spiel`.

    plylab match connect4 mcts:ms=10 "ugi:cmd=python3 examples/openspiel_bridge.py connect4,ms=10,seed=Seed"

`go nodes` counts simulations. Under `go movetime` the bot's own clock times its search, so the bridge and the pipes
take nothing from it.
"""

import argparse
import sys

import pyspiel

# OpenSpiel's name for each game, and plylab's name for each of its actions.
GAMES = {
    "connect4": ("connect_four", list("1234567")),
    "tictactoe": ("tic_tac_toe", [column + row for row in "123" for column in "abc"]),
}
# Each option's type, default and range. The defaults are those of OpenSpiel's own MCTS example.
OPTIONS = {
    "C": ("string", "2.0", ""),
    "Rollouts": ("spin", "1", " min 1 max 1000"),
    "Solve": ("check", "true", ""),
    "MemoryMB": ("spin", "1000", " min 1 max 65536"),
    "Seed": ("spin", "1", " min 1 max 2147483647"),
}
MOST_SIMULATIONS = 2**31 - 1


def search(state: pyspiel.State, options: dict[str, str], limits: dict[str, str]) -> tuple[int, int]:
    """The bot's action, and the number of simulations behind it."""
    seed = hash((int(options["Seed"]), *state.history())) % 2**31
    bot = pyspiel.MCTSBot(
        game=state.get_game(),
        evaluator=pyspiel.RandomRolloutEvaluator(int(options["Rollouts"]), seed),
        uct_c=float(options["C"]),
        # Its first simulation only visits the root.
        max_simulations=max(2, min(int(limits.get("nodes", MOST_SIMULATIONS)), MOST_SIMULATIONS)),
        max_memory_mb=int(options["MemoryMB"]),
        solve=options["Solve"] == "true",
        seed=seed,
        verbose=False,
        max_wall_clock_time=float(limits["movetime"]) / 1000 if "movetime" in limits else -1,
    )
    root = bot.mcts_search(state)
    if root.explore_count < 2:
        # The time ran out before the root had children, as it may on a busy machine.
        return search(state, options, {"nodes": "2"})
    return root.best_child().action, root.explore_count


def answer(state: pyspiel.State, question: str) -> str:
    if question == "result":
        return {1: "p1win", -1: "p2win", 0: "draw"}[round(state.returns()[0])] if state.is_terminal() else "none"
    return str(state.current_player() == 0 if question == "p1turn" else state.is_terminal()).lower()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("game", choices=list(GAMES))
    name, moves = GAMES[parser.parse_args().game]
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    options = {option: default for option, (_, default, _) in OPTIONS.items()}
    for line in sys.stdin:
        match line.split():
            case ["ugi"]:
                print("id name OpenSpiel MCTS")
                for option, (kind, default, limits_text) in OPTIONS.items():
                    print(f"option name {option} type {kind} default {default}{limits_text}")
                print("ugiok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", option, "value", value]:
                options[option] = value
            case ["position", "startpos", *rest]:
                state = game.new_initial_state()
                for move in rest[1:]:
                    state.apply_action(moves.index(move))
            case ["go", "nodes" | "movetime" as limit, amount]:
                action, simulations = search(state, options, {limit: amount})
                print(f"info nodes {simulations}\nbestmove {moves[action]}")
            case ["go", *_]:
                sys.exit("MCTS has no depth: give it nodes= or ms=")
            case ["query", question]:
                print(f"response {answer(state, question)}")
            case ["quit"]:
                break
        sys.stdout.flush()


if __name__ == "__main__":
    main()
