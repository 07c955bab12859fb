-- name: of_id
SELECT event, acknowledged FROM tickets WHERE bet_id = $2 AND wallet_id = $1;

-- name: of_player
SELECT event, acknowledged FROM tickets WHERE player_id = $2 AND wallet_id = $1
ORDER BY draw_id, number LIMIT $3;

-- name: after
SELECT event FROM tickets WHERE (bet_id, wallet_id) > ($2, $1)
ORDER BY bet_id, wallet_id LIMIT $3;
