"""OpenSpiel's C++ bots on one thread: openspiel_peer.py GAME GAMES [SIMULATIONS]

It prints the work done and the CPU-seconds that it took, leaving out Python's start and the import. The work is
simulations of MCTS self-play, or without SIMULATIONS, games of random against random.
"""

import argparse
import time

import pyspiel

# plylab's 0.7, for scores that run from -1 to 1.
EXPLORATION = 1.4
TREE_MEGABYTES = 1_000


def mcts_games(game: pyspiel.Game, games: int, budget: int) -> int:
    rollouts = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=1)
    bot = pyspiel.MCTSBot(game, rollouts, EXPLORATION, budget, TREE_MEGABYTES, solve=False, seed=1, verbose=False)
    simulations = 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            root = bot.mcts_search(state)
            simulations += root.explore_count
            state.apply_action(root.best_child().action)
    return simulations


def random_games(game: pyspiel.Game, games: int) -> int:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("games", type=int)
    parser.add_argument("simulations", type=int, nargs="?")
    options = parser.parse_args()
    game = pyspiel.load_game(options.game)
    started = time.process_time()
    if options.simulations:
        work = mcts_games(game, options.games, options.simulations)
    else:
        work = random_games(game, options.games)
    print(work, time.process_time() - started)


if __name__ == "__main__":
    main()
